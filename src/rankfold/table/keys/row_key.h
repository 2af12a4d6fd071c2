// Makes one key of a row's first cells, for keys whose columns are known only at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/row.h"
#include "rankfold/table/row_cells.h"
#include "rankfold/table/selection.h"

namespace rankfold {

// A key's bytes order as its cells do, first to last. Each result is valid until the next call.
class RowKey {
 public:
  enum class By : std::uint8_t { kText, kNumber, kTime, kType };
  struct Order {
    By by = By::kText;
    bool descending = false;
  };

  // Ascending text.
  explicit RowKey(const std::vector<std::string>& columns);
  // From "COLUMN[:n|:t][:desc]": as numbers or times, descending. A missing one comes last in either
  // direction.
  static RowKey for_sorting(const std::vector<std::string>& specifications);

  // To be asked for first, in read_table().
  const std::vector<std::string>& columns() const { return columns_; }
  // Makes those without :n or :t order by their type in `schema`, which has a column for each. Returns the
  // forms in which they must then be read.
  std::vector<CellForm> order_by_types(const Schema& schema);

  // Throws BadRecord if a cell is not the number or time that its order needs.
  std::string_view operator()(const Row& row) { return is_cell_ ? row[0] : join(row); }
  Order order_of(std::size_t cell) const { return orders_[cell]; }
  // Whether the key keeps the cell's text. The others come back empty from texts_of().
  bool is_text(std::size_t cell) const { return orders_[cell].by == By::kText; }
  // Whether all cells are ascending text, so that the key is a lone cell, or else is made by put_key_text().
  bool is_plain() const;
  std::span<const std::string_view> texts_of(std::string_view key);
  Cells split(std::string_view key) { return Cells(texts_of(key)); }

 private:
  std::string_view join(const Row& row);
  char* put_typed(char* out, const Row& row, std::size_t column);

  std::vector<std::string> columns_;
  std::vector<Order> orders_;
  bool is_cell_;  // The key is one cell, as it is.
  std::string bytes_;
  std::string unescaped_;
  std::vector<std::string_view> cells_;
};

}  // namespace rankfold
