#include "rankfold/table/keyed_cells.h"

#include <algorithm>
#include <cstdint>

namespace rankfold {
namespace {

// The mark of each of a key's first cells. Checkpoints hold them.
constexpr std::string_view kMarks = "\xF5\xF6\xF7\xF8\xF9\xFA\xFB\xFC\xFD\xFE\xFF";
constexpr auto kFirstMark = static_cast<std::uint8_t>(kMarks.front());

}  // namespace

KeyedCells::KeyedCells(RowKey key, const WholeTable& table) : key_(std::move(key)) {
  for (std::size_t cell = 0; cell < std::min(key_.columns().size(), kMarks.size()); ++cell) {
    if (!key_.is_text(cell)) continue;
    for (const std::size_t column : find_column(table.columns, key_.columns()[cell]))
      repeats_.push_back({cell, column});
  }
}

std::pair<std::string_view, Cells> KeyedCells::marked(const Row& row) {
  const std::span<const std::string_view> columns = row.cells().subspan(key_.columns().size());
  if (!marks_any()) return {key_(row), Cells(columns)};
  cells_.assign(columns.begin(), columns.end());
  for (const auto [key_cell, column] : repeats_) {
    const std::string_view text = row[key_cell];
    std::string_view& cell = cells_[column];
    // Names that match are only a hint. The reader usually gives both the very same bytes.
    if (text.size() > 1 && cell.size() == text.size() && (cell.data() == text.data() || cell == text))
      cell = kMarks.substr(key_cell, 1);
  }
  return {key_(row), Cells(cells_)};
}

Cells KeyedCells::restored(std::string_view key, const Cells& cells) {
  if (!marks_any()) return cells;
  const std::span<const std::string_view> key_cells = key_.texts_of(key);
  cells_.clear();
  cells.for_each([&](std::string_view cell) {
    const std::uint8_t only_byte = cell.size() == 1 ? static_cast<std::uint8_t>(cell.front()) : 0;
    if (only_byte >= kFirstMark) cell = key_cells[only_byte - kFirstMark];
    cells_.emplace_back(cell.data(), cell.size());
  });
  return Cells(cells_);
}

}  // namespace rankfold
