// Rows without a key are all duplicates of one another. That is seldom meant: more often some files have
// their text under another name. So they are counted, for a warning.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "rankfold/rankfold.h"

namespace rankfold {

// Its copies share one count.
class EmptyKeys {
 public:
  // The key is the first `cells` of a row. With none, no row is counted.
  explicit EmptyKeys(std::size_t cells) : cells_(cells) {}

  void count(const Row& row) const {
    if (cells_ == 0) return;
    ++counts_->rows;
    if (std::ranges::all_of(row.cells().first(cells_), [](std::string_view cell) { return cell.empty(); }))
      ++counts_->empty;
  }

  // Collective. A resumed job may have counted fewer than all `rows`.
  void warn(Job& job, std::uint64_t rows) const {
    World& world = job.context().world;
    const std::uint64_t empty = world.sum(counts_->empty);
    if (empty < 2) return;
    job.warn((world.sum(counts_->rows) < rows ? "at least " : "") + format_count(empty, "row") +
             " have a missing or empty --key, and only the first of them was kept. To tell them apart by "
             "another column, pass --let \"key=coalesce(nullif(COLUMN, ''), OTHER)\" --key key.");
  }

 private:
  struct Counts {
    std::uint64_t rows = 0;
    std::uint64_t empty = 0;
  };

  std::size_t cells_;
  std::shared_ptr<Counts> counts_ = std::make_shared<Counts>();
};

}  // namespace rankfold
