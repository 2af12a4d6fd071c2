// Finds many columns among many, as the functions of columns.h find one, in a constant time for each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "rankfold/table/columns.h"

namespace rankfold {

class ColumnIndex {
 public:
  // `names` outlives the index, and may grow at its end.
  explicit ColumnIndex(const std::vector<std::string>& names) : names_(names) {}

  std::vector<std::size_t> find(std::string_view name);
  bool contains(std::string_view name);
  ColumnExpression parse(std::string_view text);

 private:
  // The positions of the names that may match.
  std::span<const std::size_t> candidates(std::string_view name);

  const std::vector<std::string>& names_;
  std::size_t indexed_ = 0;
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> positions_;  // By the hash of the folded name.
};

}  // namespace rankfold
