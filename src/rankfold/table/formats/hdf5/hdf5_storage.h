// Chooses how a column is stored in HDF5, from all the cells that it has.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "rankfold/io/hdf5/hdf5.h"
#include "rankfold/table/writing/cell_traits.h"

namespace rankfold {

class Hdf5Storage {
 public:
  static CellTraits traits_of(const TaggedCell& cell);

  Hdf5Storage() = default;
  // `declared` counts only if no cell has a value.
  Hdf5Storage(CellTraits traits, CellType declared);

  // Text has no width yet.
  Hdf5Type type() const { return type_; }
  bool is_text() const { return type_.kind == Hdf5Type::Kind::kText; }
  // Whether text() differs from the bytes of some cell.
  bool respells() const { return respells_; }
  // Whether padding with zero bytes would lose some.
  bool has_zero_bytes() const { return has_zero_bytes_; }
  // For the column's attributes.
  std::optional<CellType> stated_type() const { return stated_type_; }
  std::optional<std::string_view> missing_text() const { return missing_text_; }

  // For a column of text. The result lasts as long as the cell and the rows in `batch`.
  std::string_view text(const TaggedCell& cell, RowBatch& batch) const {
    if (!cell.type) return missing_text_.value_or("");
    return respells_ ? respelled(*cell.type, cell.bytes, batch)
                     : std::string_view(cell.bytes.data(), cell.bytes.size());
  }
  // For any other: writes one element.
  void put_number(const TaggedCell& cell, char* out) const;

 private:
  bool choose_number(CellTraits traits);
  void choose_text(CellTraits traits);
  std::string_view respelled(CellType type, std::string_view cell, RowBatch& batch) const;

  Hdf5Type type_ = Hdf5Type::text(0);
  std::optional<CellType> stated_type_;
  std::optional<std::string_view> missing_text_;
  bool respells_ = false;
  bool has_zero_bytes_ = false;
};

}  // namespace rankfold
