// Cuts the rows of a file that is not text into splits, in a way that does not depend on the ranks.
#pragma once

#include <cstdint>
#include <span>

#include "rankfold/table/formats/format.h"

namespace rankfold {

// Where a file's row groups are larger than a split and of similar size, each is cut into the same number of
// splits, so that a run of splits can end with a group.
class RowSplits {
 public:
  // `table` outlives it.
  RowSplits(const TableFile& table, std::uint64_t split_size);

  // An empty table has one too, so that it is checked for the columns.
  std::uint64_t count() const;
  // 0 if the splits take no notice of groups.
  std::uint64_t per_group() const { return per_group_; }
  // As Splits counts it.
  std::uint64_t cost() const { return rows_ * row_bytes_; }
  // `split` may be count() or more.
  std::uint64_t first_row(std::uint64_t split) const;

 private:
  std::uint64_t rows_;
  std::uint64_t row_bytes_;
  std::uint64_t step_;
  std::span<const std::uint64_t> group_ends_;
  std::uint64_t per_group_ = 0;
};

}  // namespace rankfold
