// What makes a reader of CSV or TSV take a line for something other than what it would be by its place.
// Writers quote such lines.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "rankfold/text/ascii.h"
#include "rankfold/text/numbers.h"

namespace rankfold {

inline bool is_text_cell(std::string_view cell) {
  Decimal number;
  return read_number(cell, {}, number) == NumberStatus::kNotANumber;
}

// Such a first row is data. One that starts with an empty cell is the header of an index and its columns.
inline bool is_only_numbers(std::span<const std::string> cells) {
  return !cells.empty() && !trim(cells[0]).empty() && std::ranges::none_of(cells, is_text_cell);
}

// The first cell of a spreadsheet's row of totals.
inline bool is_totals_label(std::string_view cell) {
  if (cell.starts_with(' ')) return false;
  cell = trim(cell);
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return equal_ignoring_case(cell, "total") || equal_ignoring_case(cell, "totals") ||
         equal_ignoring_case(cell, "grand total");
}

}  // namespace rankfold
