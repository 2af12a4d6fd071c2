// Holds a job's Count-Min sketches to the budget. They cannot spill, but nothing else needs memory while they
// fill. So they may take the whole budget, and what MPI and the reader leave of the 64 MiB beyond it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "rankfold/base/memory.h"
#include "rankfold/sketch/sketch_info.h"

namespace rankfold {

class CountMinBudget {
 public:
  // Reporting a sketch takes room for two more.
  static constexpr std::size_t kCopiesToReport = 2;

  // Leases the counters of so many sketches. Refuses them if they do not fit beside `copies` of one of them.
  CountMinBudget(Memory& memory, const SketchInfo& info, std::size_t sketches, std::size_t copies);

  // For HeavyHitters::watch_keys(). A refusal names the budget for the most that the keys can come to.
  void note_keys(std::size_t sketch, std::size_t held, std::size_t most);

  // The budget that does for keys of up to `longest` bytes, with the arguments of the constructor.
  static std::size_t for_keys(const SketchInfo& info, std::size_t sketches, std::size_t copies,
                              std::size_t longest);

 private:
  Memory& memory_;
  std::size_t counters_;
  std::size_t copied_counters_;
  std::vector<std::size_t> keys_;  // The most bytes that each sketch's have taken.
  std::size_t all_keys_ = 0;
  std::size_t largest_keys_ = 0;
  Lease lease_;
};

// For saved sketches, which a job takes one at a time and holds several copies of.
class SavedCountMinBudget {
 public:
  enum class Use : std::uint8_t { kQuery, kShow, kMerge };
  struct File {
    std::uint64_t sketches;
    std::uint64_t bytes;
  };

  // Refuses the files if their counters and keys do not fit.
  SavedCountMinBudget(const Memory& memory, const SketchInfo& info, Use use, std::span<const File> files);

  // Call it before two sketches of these encoded sizes are merged, since their keys add up.
  void check_merge(std::size_t a, std::size_t b) const;

 private:
  void require(std::size_t keys, std::size_t most_keys) const;

  const Memory& memory_;
  std::size_t counters_;  // Of one sketch.
  std::size_t counter_copies_ = 0;
  std::size_t key_copies_ = 0;
  std::size_t all_keys_ = 0;
};

}  // namespace rankfold
