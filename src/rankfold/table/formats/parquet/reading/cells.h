// Turns stored values into the cells that table/cell.h describes.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "rankfold/base/error.h"
#include "rankfold/table/formats/parquet/pages/values.h"

namespace rankfold::parquet::reading {

// One cell of each of several rows.
struct CellColumn {
  std::string_view* first;
  std::size_t stride = 1;

  std::string_view& operator[](std::size_t row) const { return first[row * stride]; }
};

enum class CellsAs : std::uint8_t { kText, kTyped };

// Makes the typed cell or the text of each value, which is no index. They last as long as the values and the
// rows of `room`. The positions of values that have no cell are added to `bad`.
void make_cells(const Leaf& leaf, const Values& values, CellsAs form, CellColumn out, RowBatch& room,
                std::vector<std::size_t>& bad);

// Why a value of this leaf has no cell.
BadRecord fault_of(const Leaf& leaf, std::string_view column);

// A bound on a cell's size, for a value of `size` bytes.
constexpr std::size_t largest_cell(const Leaf& leaf, std::size_t size) {
  if (leaf.sense == Sense::kText || leaf.sense == Sense::kJson) return size;
  return leaf.sense == Sense::kBinary ? (2 * size) + 1 : 64 + leaf.scale + (3 * size);
}

}  // namespace rankfold::parquet::reading
