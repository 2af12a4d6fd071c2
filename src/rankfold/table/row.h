// A row of a table, as a job sees it.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/base/decimal.h"
#include "rankfold/table/cell.h"
#include "rankfold/table/value_reader.h"

namespace rankfold {

class BadRecord;
class RowBatch;

// What the rows of one file share.
struct RowShape {
  std::vector<std::string> names;
  // For each cell. Its type is text unless it was asked for in another form.
  std::vector<ValueReader> values{};
  std::vector<CellType> types{};
  std::string file;
};

// The cells that were asked for, in that order. The row and its cells are valid only during the call that
// receives them.
class Row {
 public:
  using Time = std::chrono::sys_time<std::chrono::microseconds>;

  Row(const std::string_view* cells, const RowShape& shape) : cells_(cells), shape_(&shape) {}

  std::size_t size() const { return shape_->names.size(); }
  std::string_view operator[](std::size_t column) const { return cells_[column]; }
  std::span<const std::string_view> cells() const { return {cells_, size()}; }
  std::string_view file() const { return shape_->file; }
  const RowShape& shape() const { return *shape_; }

  // The position of a column, which is named as in an option. Throws Error if the row has none, or two.
  std::size_t position(std::string_view name) const;
  std::string_view operator[](std::string_view name) const { return cells_[position(name)]; }

  // Each reads the cell as its file spells such values, and gives nothing if it is missing. Each throws
  // BadRecord for any other text.
  std::optional<std::int64_t> integer(std::size_t column) const;
  std::optional<std::int64_t> integer(std::string_view name) const { return integer(position(name)); }
  std::optional<Time> time(std::size_t column) const;
  std::optional<Time> time(std::string_view name) const { return time(position(name)); }
  std::optional<Decimal> number(std::string_view name) const { return number(position(name)); }
  std::optional<Decimal> number(std::size_t column) const {
    // It is read in place, since a copy of what was stored a moment ago would stall.
    std::optional<Decimal> value(std::in_place);
    if (const NumberStatus status = read_number(column, *value); status != NumberStatus::kNumber) {
      if (status != NumberStatus::kEmpty) throw_bad_number(status, column);
      value.reset();
    }
    return value;
  }

  // Like number(), but it says what is wrong instead of throwing.
  NumberStatus read_number(std::size_t column, Decimal& value) const {
    const CellType type = shape_->types[column];
    return type == CellType::kText ? shape_->values[column].read_number(cells_[column], value)
                                   : number_of(type, cells_[column], value);
  }
  [[noreturn]] void throw_bad_number(NumberStatus status, std::size_t column) const;

 private:
  const std::string_view* cells_;
  const RowShape* shape_;
};

// A run of rows.
struct Rows {
  const std::string_view* cells;
  std::size_t stride;
  std::size_t size;
  const RowShape* shape;
  RowBatch* batch;

  Row operator[](std::size_t index) const { return {cells + (index * stride), *shape}; }
  // The job fails at that row's line, or under --skip-bad counts it.
  void reject(std::size_t index, const BadRecord& cause) const;
};

}  // namespace rankfold
