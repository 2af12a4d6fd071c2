// Makes Arrow arrays of rows. Parquet's writer chooses the types and turns the cells into the entries of
// leaves, so a table has the same types and values in Arrow as in a Parquet file.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "rankfold/table/arrow/arrays.h"
#include "rankfold/table/formats/parquet/writing/table_columns.h"

namespace rankfold::arrow {

class BatchBuilder {
 public:
  // `layout` is that of `columns`, which outlive the builder.
  BatchBuilder(PagePool& pool, parquet::writing::TableColumns& columns, parquet::writing::Layout layout);
  BatchBuilder(const BatchBuilder&) = delete;
  BatchBuilder& operator=(const BatchBuilder&) = delete;
  ~BatchBuilder() = default;

  const Field& schema() const { return schema_; }
  // Of the batch so far.
  std::size_t rows() const { return batch_.length; }
  std::size_t bytes() const { return batch_.bytes(); }

  // One that the columns have made, followed by kPadding bytes.
  void add(std::string_view block);
  // Ends the batch, and begins another.
  Array take();

 private:
  // An array on the way down to a leaf. An entry adds a slot to it if the entry's levels are within these.
  struct Level {
    Array* array;
    std::uint8_t most_repetition = 0;
    std::uint8_t least_definition = 0;
    std::uint8_t valid_from = 1;  // The definition level from which the slot is not null.
    Array* list = nullptr;        // That of which the slots are items.
  };
  // An array is filled from the entries of the first leaf below it, and so is on that leaf's path alone.
  using Path = std::vector<Level>;

  Field field_of(std::size_t& node, std::size_t& leaf) const;
  void begin_batch();
  void begin_array(const Field& field, Path path);
  void add_entries(const parquet::writing::Leaf& leaf, std::string_view entries);
  template <class AddValue>
  static void walk(const Path& path, std::string_view entries, AddValue add_value);

  parquet::writing::TableColumns& columns_;
  parquet::writing::Layout layout_;
  parquet::writing::LeafStore store_;
  parquet::writing::LeafWriter leaves_;
  Field schema_;
  Array batch_;
  std::vector<Path> paths_;  // For each leaf.
};

}  // namespace rankfold::arrow
