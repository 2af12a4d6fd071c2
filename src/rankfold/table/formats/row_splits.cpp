#include "rankfold/table/formats/row_splits.h"

#include <algorithm>
#include <utility>

#include "rankfold/base/bytes.h"

namespace rankfold {

RowSplits::RowSplits(const TableFile& table, std::uint64_t split_size)
    : rows_(std::max<std::uint64_t>(table.rows(), 1)),
      row_bytes_(table.bytes_per_row()),
      step_(divide_up(split_size, row_bytes_)),
      group_ends_(table.group_ends()) {
  std::uint64_t largest = 0;
  std::uint64_t start = 0;
  for (const std::uint64_t end : group_ends_) largest = std::max(largest, end - std::exchange(start, end));
  if (largest > step_ && largest <= 4 * (rows_ / group_ends_.size())) per_group_ = divide_up(largest, step_);
}

std::uint64_t RowSplits::count() const {
  return per_group_ > 0 ? per_group_ * group_ends_.size() : divide_up(rows_, step_);
}

std::uint64_t RowSplits::first_row(std::uint64_t split) const {
  if (split >= count()) return rows_;
  if (per_group_ == 0) return split * step_;
  const std::size_t group = split / per_group_;
  const std::uint64_t start = group > 0 ? group_ends_[group - 1] : 0;
  return start +
         static_cast<std::uint64_t>(Uint128{group_ends_[group] - start} * (split % per_group_) / per_group_);
}

}  // namespace rankfold
