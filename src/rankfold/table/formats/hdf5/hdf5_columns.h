// Turns rows in RowFormat::kTagged into the arrays of an HDF5 table, in the layout that hdf5_layout.h
// describes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/io/hdf5/array_file.h"
#include "rankfold/table/batch.h"
#include "rankfold/table/formats/hdf5/hdf5_storage.h"

namespace rankfold {

struct TableOutput;

// The columns' types are known only after the last row, so every page is first examined, and later written.
class Hdf5Columns {
 public:
  // The bytes of each column's text, then the rows: of some rows, or of all that come before them.
  using Counts = std::vector<std::uint64_t>;

  explicit Hdf5Columns(const TableOutput& output);

  Counts no_rows() const { return Counts(columns_.size() + 1); }
  // Rules out the types that cannot hold these rows, and measures their cells as they are.
  void examine(const Page& rows, Counts& counts);
  // Collective, once all ranks have examined their rows. Returns whether some cells are stored in another
  // spelling, so that all rows must be measured again.
  bool choose_types(World& world);
  void measure(const Page& rows, Counts& counts);
  // Collective, once the rows are measured. Returns the counts of the whole table.
  Counts choose_widths(World& world, Counts own);

  // The columns whose text lies end to end, so that a row's place in them depends on the bytes before.
  std::vector<std::size_t> packed() const;

  void add_to(ArrayFile& file, const Counts& totals);
  // Moves `before` past the rows.
  void write(ArrayFile& file, const Page& rows, Counts& before);

 private:
  struct Column {
    std::string name;
    CellType declared;
    Hdf5Storage storage{};
    Hdf5Type type{};
    bool is_packed = false;
    std::size_t array = 0;  // Its number in the file. Packed text's offsets are the next.
    // Of the page being written: its text, or else its elements.
    std::vector<std::string_view> cells{};
    std::string numbers{};
  };

  template <class F>
  void for_each_cell(const Page& rows, F f);
  void add_size(std::size_t column, std::size_t size, Counts& counts);
  static void write_packed(ArrayFile& file, const Column& column, std::uint64_t row, std::uint64_t& offset);
  static void write_padded(ArrayFile& file, const Column& column, std::uint64_t row);

  RowBatch texts_;  // Holds the respelled cells of a page.
  std::vector<Column> columns_;
  std::vector<CellTraits> traits_;
  std::vector<std::uint64_t> widths_;
};

}  // namespace rankfold
