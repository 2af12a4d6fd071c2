// What the machine, its control group and Slurm allow a rank to use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "rankfold/base/pages.h"
#include "rankfold/comm/world.h"

namespace rankfold {

// Collective. The budget of every rank: the least of their `requested` bytes, or where that is 0, of their
// shares of their nodes. Where `scratch` is held in memory, half of a share is left to it.
std::uint64_t agree_on_budget(World& world, std::uint64_t requested, const std::string& scratch);

// `requested`, or else $TMPDIR; but if that is held in memory, /tmp or /var/tmp where one is on a disk.
std::string choose_scratch(const std::string& requested);

// Scratch that is held in memory may grow only to what the budget leaves of the rank's share. Beyond that,
// the job would be killed without a word.
class ScratchGuard {
 public:
  ScratchGuard(World& world, const PagePool& pool, std::string folder);

  void check() const;

 private:
  const PagePool& pool_;
  std::string folder_;
  std::uint64_t ranks_;
  std::uint64_t used_at_start_ = 0;
  std::optional<std::uint64_t> allowance_;
};

// Processor time of this process.
double cpu_seconds();

// The most memory that this process has had resident.
std::uint64_t peak_resident_bytes();

}  // namespace rankfold
