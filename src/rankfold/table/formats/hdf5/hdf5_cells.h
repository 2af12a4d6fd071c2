// Reads one column of an HDF5 table as typed cells.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/formats/hdf5/hdf5_decoding.h"

namespace rankfold {

class Hdf5Cells {
 public:
  // With `offsets`, `values` are the bytes of text that lies end to end. Messages start with `place`.
  Hdf5Cells(Hdf5Dataset values, std::optional<Hdf5Dataset> offsets, Hdf5Decoding decoding, std::string place);

  CellType type() const { return decoding_.type; }
  std::uint64_t rows() const;
  // On average, once they are read.
  std::uint64_t bytes_per_row() const;

  // Replaces the cells. Adds to `invalid` the numbers, from 0, of those that are not UTF-8.
  void read(std::uint64_t first, std::size_t count, std::vector<std::size_t>& invalid);
  std::string_view operator[](std::size_t index) const { return cells_[index]; }

 private:
  template <class Stored, class Meant = Stored>
  void read_numbers(std::uint64_t first);
  template <class T>
  std::string_view cell_of(T value, char* out) const;
  std::vector<std::string> read_end_to_end(std::uint64_t first) const;
  void take_texts(const std::vector<std::string>& texts, std::vector<std::size_t>& invalid);

  Hdf5Dataset values_;
  std::optional<Hdf5Dataset> offsets_;
  Hdf5Decoding decoding_;
  std::string place_;
  std::string bytes_;
  std::vector<std::string_view> cells_;
};

}  // namespace rankfold
