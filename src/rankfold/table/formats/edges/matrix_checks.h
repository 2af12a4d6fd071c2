// A matrix shows when it has been cut short, but only once all ranks have read their parts.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "rankfold/io/input/inputs.h"
#include "rankfold/table/formats/edges/edges.h"

namespace rankfold {

class MatrixChecks {
 public:
  // For each layout by which this rank reads. One that is no matrix's is passed over.
  void watch(std::size_t file, const TableLayout& layout) {
    if (layout.edges && layout.edges->matrix) tallies_.emplace_back(file, layout.edges->matrix);
  }
  // Collective, after all of the input has been read once. Throws if a file has broken its promises.
  void check(World& world, const Inputs& inputs);

 private:
  std::vector<std::pair<std::size_t, std::shared_ptr<const MatrixTally>>> tallies_;
};

}  // namespace rankfold
