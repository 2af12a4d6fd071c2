#include "rankfold/table/row_cells.h"

#include "rankfold/table/cell.h"

namespace rankfold {

void write_typed_cells(RowWriter& row, const Cells& cells, const Schema& columns) {
  const Column* column = columns.data();
  cells.for_each([&](std::string_view cell) {
    if (column->type == CellType::kText && cell != kMissingText) {
      row.text(cell);
    } else if (column->is_record) {
      row.members(cell);
    } else {
      write_cell(row, column->type, cell);
    }
    ++column;
  });
}

}  // namespace rankfold
