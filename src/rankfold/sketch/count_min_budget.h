// Holds a job's Count-Min sketches to the budget. They cannot spill, but nothing else needs memory while they
// fill. So they may take the whole budget, and what MPI and the reader leave of the 64 MiB beyond it.
#pragma once

#include <cstddef>
#include <vector>

#include "rankfold/base/memory.h"
#include "rankfold/sketch/sketch_info.h"

namespace rankfold {

class CountMinBudget {
 public:
  // Refuses the counters of so many sketches if they do not fit beside `copies` of one of them.
  static void check(const Memory& memory, const SketchInfo& info, std::size_t sketches, std::size_t copies);

  // Checks them likewise, and leases them.
  CountMinBudget(Memory& memory, const SketchInfo& info, std::size_t sketches, std::size_t copies);

  // For HeavyHitters::watch_keys(). A refusal names the budget for the most that the keys can come to.
  void note_keys(std::size_t sketch, std::size_t held, std::size_t most);

 private:
  Memory& memory_;
  std::size_t counters_;
  std::size_t copied_counters_;
  std::vector<std::size_t> keys_;  // The most bytes that each sketch's have taken.
  std::size_t all_keys_ = 0;
  std::size_t largest_keys_ = 0;
  Lease lease_;
};

}  // namespace rankfold
