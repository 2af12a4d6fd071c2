// What the summary says of the lines that a read did not take for rows.
#pragma once

#include <cstdint>

#include "rankfold/io/input/block.h"
#include "rankfold/table/batch.h"
#include "rankfold/table/formats/layout.h"

namespace rankfold {

class Progress;

class ReadNotes {
 public:
  // After `block` has been parsed into `batch`, whose counts it takes.
  void add(const Block& block, const TableLayout& layout, RowBatch& batch);
  // Collective.
  void report(World& world, const Inputs& inputs, Progress& progress) const;

 private:
  std::uint64_t header_line_ = 0;
  PassedOver passed_over_;
};

}  // namespace rankfold
