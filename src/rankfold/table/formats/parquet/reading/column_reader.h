// Gives the cells of one of the table's columns, some rows at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rankfold/table/formats/parquet/reading/leaf_reader.h"

namespace rankfold::parquet::reading {

// A row that has a value for which there is no cell.
struct BadRow {
  std::size_t row;
  const Leaf* leaf;
};

// Its functions throw what damage.h lists.
class ColumnReader {
 public:
  virtual ~ColumnReader() = default;

  // Starts a row group, with a chunk for each of the column's leaves.
  virtual void open(std::span<const ChunkPlace> chunks, std::uint64_t rows) = 0;
  virtual void skip(std::uint64_t rows) = 0;
  // While the group has rows: how many can be read at once, which is at least 1. It ends the life of the
  // cells so far.
  virtual std::size_t ready() = 0;
  // A bound on the cells of those rows.
  virtual std::size_t longest() const = 0;
  // Moves on to the next rows, which fill() then gives. No other column may be read between the two.
  virtual void read(std::size_t rows) = 0;
  virtual CellDictionary fill(CellsAs form, CellColumn out, RowBatch& room, std::vector<BadRow>& bad) = 0;
};

// For a leaf outside any list.
std::unique_ptr<ColumnReader> flat_column(const Leaf& leaf, Forms forms, Workspace& space);
// For a list or a map, whose cells are JSON.
std::unique_ptr<ColumnReader> nested_column(const Shape& shape, std::span<const Leaf> all_leaves,
                                            Workspace& space);
// What such a reader takes beyond those of as many flat columns, however short its cells are.
std::size_t nested_column_bytes(std::size_t leaves);
// For text that is the same in every row, or missing in every row.
std::unique_ptr<ColumnReader> constant_column(const std::optional<std::string>& text);

}  // namespace rankfold::parquet::reading
