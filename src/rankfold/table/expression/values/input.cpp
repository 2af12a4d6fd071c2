#include "rankfold/table/expression/values/input.h"

namespace rankfold::expression {

void Input::compute(Frame& frame, RowSet rows) {
  values.clear_gaps();
  if (!convert) {
    values.texts = frame.batch->cells(0) + slot;
    values.stride = frame.batch->width();
    return;
  }
  Writer out(values, rows);
  for (const std::size_t row : rows) {
    std::string_view cell = frame.batch->cells(row)[slot];
    try {
      convert(cell);
      out.put(row, cell);
    } catch (const BadRecord&) {
      values.set_gap(row, id);
    }
  }
}

void Input::explain(Frame& frame, std::size_t row) {
  std::string_view cell = frame.batch->cells(row)[slot];
  convert(cell);
}

Range Input::range(Forecast& forecast) {
  if (convert || !has_bounds) return {};
  Range cells = forecast.of_field(field);
  if (holds == Holds::kCells || !cells.may_be_null) return cells;
  return {.least = std::string(),
          .greatest = cells.may_have_values ? cells.greatest : std::string(),
          .may_be_null = false};
}

}  // namespace rankfold::expression
