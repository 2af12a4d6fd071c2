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

  // The datasets that it reads.
  std::vector<const Hdf5Dataset*> datasets() const;

  // Replaces the cells with those of up to `count` rows from `first` on. It takes fewer if their text is
  // uneven and has more than `most_bytes`. Returns the length of the first, and takes none if that is over
  // `longest`.
  std::size_t read(std::uint64_t first, std::size_t count, std::size_t most_bytes, std::size_t longest);
  // The rest are about the rows that were read.
  std::uint64_t end() const { return first_ + cells_.size(); }
  bool has(std::uint64_t row) const { return row >= first_ && row < end(); }
  std::string_view operator[](std::uint64_t row) const { return cells_[row - first_]; }
  // Those that are not UTF-8, in order.
  const std::vector<std::uint64_t>& invalid_rows() const { return invalid_rows_; }
  std::size_t held_bytes() const {
    return cells_.empty() ? 0 : bytes_.capacity() + (cells_.capacity() * sizeof(std::string_view));
  }

 private:
  template <class Stored, class Meant = Stored>
  void read_numbers(std::uint64_t first);
  template <class T>
  std::string_view cell_of(T value, char* out) const;
  std::size_t read_end_to_end(std::size_t count, std::size_t most_bytes, std::size_t longest);
  std::size_t read_strings(std::size_t count, std::size_t most_bytes, std::size_t longest);
  void take_texts(const std::vector<std::string>& texts);

  Hdf5Dataset values_;
  std::optional<Hdf5Dataset> offsets_;
  Hdf5Decoding decoding_;
  std::string place_;
  std::size_t most_strings_ = ~std::size_t{0};  // How many the next read tries.
  std::uint64_t first_ = 0;
  std::vector<std::uint64_t> invalid_rows_;
  std::string bytes_;
  std::vector<std::string_view> cells_;
};

}  // namespace rankfold
