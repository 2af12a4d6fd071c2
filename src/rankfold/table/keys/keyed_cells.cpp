#include "rankfold/table/keys/keyed_cells.h"

namespace rankfold {

KeyedCells::KeyedCells(RowKey key, const WholeTable& table)
    : key_(std::move(key)),
      types_(table.is_typed ? table.schema : Schema()),
      key_cells_(table.columns.size(), kNone),
      cells_(table.columns.size()) {
  for (std::size_t cell = 0; cell < std::min(key_.columns().size(), kMarks.size()); ++cell) {
    if (!key_.is_text(cell)) continue;
    for (const std::size_t column : find_column(table.columns, key_.columns()[cell])) {
      key_cells_[column] = cell;
      marks_any_ = true;
    }
  }
}

void KeyedCells::write_typed(RowWriter& row, std::string_view key, const Cells& cells) {
  cells_.clear();
  for_each_restored(key, cells, [&](std::string_view cell) { cells_.push_back(cell); });
  write_typed_cells(row, Cells(cells_), types_);
}

}  // namespace rankfold
