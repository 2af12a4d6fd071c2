// Keeps the text of a row's key from being stored twice, in the key and among the cells.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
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
  bool marks_any() const { return marks_any_; }

  // The row's key, and its columns with marks.
  std::pair<std::string_view, Cells> marked(const Row& row) {
    const std::span<const std::string_view> columns = row.cells().last(cells_.size());
    if (!marks_any()) return {key_(row), Cells(columns)};
    for (std::size_t i = 0; i < columns.size(); ++i) {
      std::string_view cell = columns[i];
      if (const std::size_t key_cell = key_cells_[i]; key_cell != kNone && repeats(cell, row[key_cell]))
        cell = kMarks.substr(key_cell, 1);
      cells_[i] = cell;
    }
    return {key_(row), Cells(cells_)};
  }

  // Writes the cells as they were before they were marked, with their types.
  void write(RowWriter& row, std::string_view key, const Cells& cells) {
    if (!types_.empty()) return write_typed(row, key, cells);
    for_each_restored(key, cells, [&](std::string_view cell) { row.text(cell); });
  }

  template <class F>
  void for_each_restored(std::string_view key, const Cells& cells, F f) {
    const auto texts = marks_any() ? key_.texts_of(key) : std::span<const std::string_view>();
    cells.for_each([&](std::string_view cell) {
      const std::size_t mark =
          cell.size() == 1 ? static_cast<std::uint8_t>(cell.front() - kMarks.front()) : kNone;
      f(mark < std::min(texts.size(), kNone) ? texts[mark] : cell);
    });
  }

 private:
  // The mark of each of a key's first cells. Checkpoints hold them.
  static constexpr std::string_view kMarks = "\xF5\xF6\xF7\xF8\xF9\xFA\xFB\xFC\xFD\xFE\xFF";
  static constexpr std::size_t kNone = kMarks.size();

  // Names that match are only a hint. The reader usually gives both the very same bytes.
  static bool repeats(std::string_view cell, std::string_view text) {
    return text.size() > 1 && cell.size() == text.size() && (cell.data() == text.data() || cell == text);
  }

  void write_typed(RowWriter& row, std::string_view key, const Cells& cells);

  RowKey key_;
  Schema types_;                        // Empty if all cells are plain text.
  std::vector<std::size_t> key_cells_;  // For each column, the key's cell that may repeat it, or kNone.
  bool marks_any_ = false;
  std::vector<std::string_view> cells_;
};

}  // namespace rankfold
