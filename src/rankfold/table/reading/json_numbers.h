// A JSON number has a decimal point, even in a column whose strings have decimal commas.
#pragma once

#include <string_view>

#include "rankfold/base/cell_type.h"
#include "rankfold/text/numbers.h"

namespace rankfold {

class RowBatch;

// Whether the text of a column's cells may have either mark.
constexpr bool mixes_marks(CellType type, NumberStyle style) {
  return type == CellType::kNested && style.mark == ',';
}

// For the plain text of such a column, in which 1.125 may have been a number or a string, and is ambiguous.
inline constexpr NumberStyle kMixedMarks{.mark = ','};

// Whether a nested cell is a number that has a decimal point.
constexpr bool is_number_with_point(std::string_view json) {
  return json.find_first_of("\"[{") != 0 && json.find('.') != std::string_view::npos;
}

// As text_of() on a nested cell, but a number has a decimal comma, so that one style reads all cells.
std::string_view text_with_comma(std::string_view json, RowBatch& batch);

}  // namespace rankfold
