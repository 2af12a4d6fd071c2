// Turns rows in RowFormat::kTagged into the arrays of an HDF5 table, in the layout that hdf5_table.h
// describes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/io/hdf5/array_file.h"
#include "rankfold/table/batch.h"

namespace rankfold {

// The columns' types are known only after the last row, so every page is seen twice.
class Hdf5Columns {
 public:
  // The bytes of each column, then the rows: of some rows, or of all that come before them.
  using Counts = std::vector<std::uint64_t>;

  explicit Hdf5Columns(const std::vector<std::string>& names);

  Counts no_rows() const { return Counts(columns_.size() + 1); }
  void count(const Page& rows, Counts& counts) const;
  // Likewise, and rules out the types that cannot hold these rows.
  void examine(const Page& rows, Counts& counts);

  // Collective, once all ranks have examined their rows. Returns the counts of the whole table.
  Counts choose_types(World& world, Counts own);
  // Whether the column's text lies end to end, so that a row's place in it depends on the bytes before.
  bool is_packed(std::size_t column) const { return columns_[column].is_packed; }

  void add_to(ArrayFile& file, const Counts& totals);
  // Moves `before` past the rows.
  void write(ArrayFile& file, const Page& rows, Counts& before);

 private:
  struct Column {
    std::string name;
    Hdf5Type type{};
    bool is_packed = false;
    std::size_t array = 0;                  // Its number in the file. Packed text's offsets are the next.
    std::vector<std::string_view> cells{};  // Of the page being written.
  };

  template <class F>
  void for_each_cell(const Page& rows, F f) const;
  static void write_packed(ArrayFile& file, const Column& column, std::uint64_t row, std::uint64_t& offset);
  static void write_fixed(ArrayFile& file, const Column& column, std::uint64_t row);

  mutable RowBatch texts_{0, [] {}};  // Holds the numbers of a page as text.
  std::vector<Column> columns_;
  std::vector<std::uint64_t> misfits_;
  std::vector<std::uint64_t> widths_;
};

}  // namespace rankfold
