// Makes one key of a row's first cells, for keys whose columns are known only at run time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/row.h"
#include "rankfold/table/row_cells.h"

namespace rankfold {

// A key's bytes order as its cells do, first to last. Each result is valid until the next call.
class RowKey {
 public:
  // Ascending text.
  explicit RowKey(const std::vector<std::string>& columns);
  // From "COLUMN[:n][:desc]": numeric, descending. An empty number comes last in either direction.
  static RowKey for_sorting(const std::vector<std::string>& specifications);

  // To be asked for first, in read_table().
  const std::vector<std::string>& columns() const { return columns_; }

  // Throws BadRecord if a numeric cell is not a number.
  std::string_view operator()(const Row& row) { return is_cell_ ? row[0] : join(row); }
  bool has_empty_cell(const Row& row) const {
    return std::ranges::any_of(row.cells().first(columns_.size()), &std::string_view::empty);
  }
  bool is_numeric(std::size_t cell) const { return orders_[cell].numeric; }
  // The cells of a key. The numeric ones come back empty.
  std::span<const std::string_view> texts_of(std::string_view key);
  Cells split(std::string_view key) { return Cells(texts_of(key)); }

 private:
  struct Order {
    bool numeric = false;
    bool descending = false;
  };

  std::string_view join(const Row& row);

  std::vector<std::string> columns_;
  std::vector<Order> orders_;
  bool is_cell_;  // The key is one cell, as it is.
  std::string bytes_;
  std::vector<std::string_view> cells_;
};

}  // namespace rankfold
