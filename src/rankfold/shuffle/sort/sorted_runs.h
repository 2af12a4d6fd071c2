// The records of a sort that have outgrown one rank's memory, as sorted runs.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string_view>

#include "rankfold/comm/world.h"
#include "rankfold/shuffle/sort/packed_run.h"
#include "rankfold/shuffle/sort/sample.h"

namespace rankfold {

// Each run is written once, and read once from front to back, a range at a time.
class SortedRuns {
 public:
  // Gets framed records, which last for the call.
  using Take = std::function<void(std::string_view records)>;

  SortedRuns(World& world, PagePool& pool) : world_(world), pool_(pool), codec_(pool.memory()) {}

  // This many bytes are sorted into a run without spilling, even when the budget is overdrawn.
  static std::size_t smallest_run(const PagePool& pool);

  // Sorts the records into one more run.
  void add(std::unique_ptr<Spool> records);
  // Shows all records, and keeps them.
  void for_each(const Take& take);
  // Gives up the records before `end`, in no order. After this, only further calls of it may follow.
  void take_before(const RangeEnd& end, Compared compared, const Take& take);

 private:
  void merge_until_readable();
  void merge_first(std::size_t count);

  World& world_;
  PagePool& pool_;
  BlockCodec codec_;
  std::deque<PackedRun> runs_;
  std::deque<PackedRun::Reader> readers_;
};

}  // namespace rankfold
