// Reads the values of an ArrowArray as the cells that table/cell.h describes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "rankfold/table/arrow/types.h"
#include "rankfold/table/formats/parquet/reading/cells.h"

namespace rankfold::arrow {

// Thrown for a value that has no cell.
struct BadSlot {
  std::size_t slot;
  std::string cause;  // It follows the column's name.
};

// Some places in an array, in any order. What the functions return lasts as long as the rows of `room`.
class Slots {
 public:
  static constexpr std::int64_t kNull = -1;

  // Looks the indices up in any dictionary or runs, and overwrites them with where the values are stored, or
  // with kNull. They outlive this object.
  Slots(const Type& type, const ArrowArray& array, std::span<std::int64_t> indices, RowBatch& room);

  // Leaves the cells of nulls unspecified.
  void make_cells(parquet::reading::CellColumn out) const;
  // The same for equal values, however their rows are cut into batches. `first_row` numbers the first slot.
  std::uint64_t digest(std::uint64_t first_row) const;

 private:
  struct Items {
    std::int64_t first;
    std::int64_t end;
  };

  const char* buffer(std::size_t number) const { return static_cast<const char*>(array_->buffers[number]); }
  std::int64_t integer(std::size_t buffer_number, std::int64_t place) const;
  void skip_nulls();
  void find_runs();

  parquet::reading::Values values() const;
  std::string_view bytes_at(std::int64_t place) const;
  void put_value(std::int64_t place, char* out) const;
  void make_plain_cells(parquet::reading::CellColumn out) const;

  Items items_at(std::int64_t place) const;
  void put_nested(std::int64_t place, std::string& json) const;
  void put_child(std::size_t child, std::int64_t index, std::string& json) const;
  void put_entry(std::int64_t index, std::string& json) const;

  const Type* type_;
  const ArrowArray* array_;
  std::span<std::int64_t> places_;
  RowBatch& room_;
};

}  // namespace rankfold::arrow
