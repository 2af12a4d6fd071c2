// The vector kernels that make terms of the usual cells of a column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "rankfold/table/measures/term.h"

namespace rankfold {

struct CellColumn {
  static constexpr std::size_t kMostCells = 256;

  const std::string_view* first;
  std::size_t stride;
  std::size_t size;

  std::string_view operator[](std::size_t row) const { return first[row * stride]; }
};

// Each kernel sets a term for each cell, which is empty if the cell is not of the usual kind. It returns a
// bit for each tag among them.
using TagSet = std::uint64_t;

// As read_short_number() reads them. `is_long` says that some have more than eight bytes.
TagSet terms_of_texts(CellColumn cells, char mark, bool is_long, Term* terms);
// Those whose shortest digits are few at this scale, which is at most kMostExactScale<double>.
TagSet terms_of_floats(CellColumn cells, unsigned scale, Term* terms);
TagSet terms_of_integers(CellColumn cells, Term* terms);
TagSet terms_of_packed_decimals(CellColumn cells, Term* terms);

}  // namespace rankfold
