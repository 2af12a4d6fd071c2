// Keeps the text of a row's key from being stored twice, in the key and among the cells.
#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "rankfold/table/table.h"

namespace rankfold {

// A cell that the key holds is replaced by a mark of one byte, which no UTF-8 text has. Each result is valid
// until the next call.
class KeyedCells {
 public:
  // `table` was read with the columns of `key` as its keys.
  KeyedCells(RowKey key, const WholeTable& table);

  // Whether marked() may differ from the row's cells. Only text counts, since a key loses the spelling of
  // values.
  bool marks_any() const { return !repeats_.empty(); }

  // The row's key, and its columns with marks.
  std::pair<std::string_view, Cells> marked(const Row& row);
  // Cells without marks stay as they are.
  Cells restored(std::string_view key, const Cells& cells);

 private:
  struct Repeat {
    std::size_t key_cell;
    std::size_t column;
  };

  RowKey key_;
  std::vector<Repeat> repeats_;
  std::vector<std::string_view> cells_;
};

}  // namespace rankfold
