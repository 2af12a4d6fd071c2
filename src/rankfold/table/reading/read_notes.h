// What the summary says of the lines that a read did not take for rows.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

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
  // Its segment's index and part, its file, and its text.
  using QuotedCell = std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, std::string>;

  PassedOver sum(World& world, std::size_t files) const;

  std::uint64_t header_line_ = 0;
  std::uint64_t half_named_ = ~std::uint64_t{0};  // The first file whose header is like "name,".
  PassedOver passed_over_;
  std::map<std::size_t, PassedOver> above_;              // By file.
  QuotedCell quoted_cell_{~std::uint64_t{0}, 0, 0, ""};  // The first in TSV that is read without quoting.
};

}  // namespace rankfold
