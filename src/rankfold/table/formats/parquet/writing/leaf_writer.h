// Turns cells into the values of their leaf's type, and adds them to a store.
#pragma once

#include "rankfold/table/batch.h"
#include "rankfold/table/formats/parquet/writing/leaf_store.h"
#include "rankfold/table/formats/parquet/writing/strips.h"

namespace rankfold::parquet::writing {

class LeafWriter {
 public:
  // Both outlive the writer.
  LeafWriter(const std::vector<Leaf>& leaves, LeafStore& store) : leaves_(leaves), store_(store) {}

  // The cell is one of those from which the leaf's type was chosen.
  void add(std::size_t number, std::uint8_t repetition, const TaggedCell& cell) {
    const Leaf& leaf = leaves_[number];
    const std::uint8_t levels = levels_byte(repetition, leaf.definition);
    if (cell.type == CellType::kText && leaf.type.kind == LeafType::Kind::kText) {
      copy_bytes(store_.add_bytes(number, levels, cell.bytes.size()), cell.bytes);
      return;
    }
    add_any(leaf, levels, cell);
  }
  // For a leaf that is a column. Returns the strip's end.
  const char* add(std::size_t number, const Strip& strip);
  // For leaves whose path ends at a missing value or an empty list.
  void add_missing(std::size_t first, std::size_t end, std::uint8_t repetition, std::uint8_t definition) {
    for (; first < end; ++first) store_.add_missing(first, levels_byte(repetition, definition));
  }

 private:
  void add_any(const Leaf& leaf, std::uint8_t levels, const TaggedCell& cell);
  void add_value(const Leaf& leaf, std::uint8_t levels, CellType type, std::string_view cell);

  const std::vector<Leaf>& leaves_;
  LeafStore& store_;
  RowBatch texts_;
};

}  // namespace rankfold::parquet::writing
