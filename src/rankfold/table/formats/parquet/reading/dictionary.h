// A chunk's dictionary as finished cells, so that each entry is converted and checked once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "rankfold/table/formats/parquet/reading/cells.h"

namespace rankfold::parquet::reading {

std::uint64_t new_dictionary_id();

// Each cell follows its index, as CellDictionary says. The last is the missing cell.
class Dictionary {
 public:
  Dictionary(const Leaf& leaf, CellsAs form, Workspace& space)
      : leaf_(leaf), form_(form), space_(space), cells_(space.memory), starts_(space.memory) {}

  // Takes `count` values from `values`.
  void load(ValueDecoder& values, std::size_t count, Scratch& scratch);

  CellDictionary identity() const { return identity_; }
  std::size_t longest() const { return longest_; }
  std::string_view missing() const;
  // As make_cells(), for indices that are in range.
  void look_up(const Values& values, CellColumn out, std::vector<std::size_t>& bad) const;

  // About the most that one takes, for a page of this size.
  static std::size_t bytes_for(const Leaf& leaf, std::size_t count, std::size_t plain_size);

 private:
  void add(CellColumn cells, std::size_t count);

  const Leaf& leaf_;
  CellsAs form_;
  Workspace& space_;
  CellDictionary identity_;
  Buffer cells_;
  Buffer starts_;  // Where each entry's index starts, and where the last cell ends.
  // Of the cells but the missing one.
  std::size_t shortest_ = 0;
  std::size_t longest_ = 0;
  std::vector<bool> is_bad_;  // Empty if none is.
};

}  // namespace rankfold::parquet::reading
