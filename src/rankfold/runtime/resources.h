// What the machine, its control group and Slurm allow a rank to use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "rankfold/base/pages.h"
#include "rankfold/comm/world.h"

namespace rankfold {

// What a rank uses beside its budget: MPI, the libraries, and buffers of fixed size.
inline constexpr std::uint64_t kBeyondBudget = 64 * kMiB;

// Collective. The budget of every rank: the least of their `requested` bytes, or where that is 0, of their
// shares of their nodes. Where `scratch` is held in memory, half of a share is left to it.
std::uint64_t agree_on_budget(World& world, std::uint64_t requested, const std::string& scratch);

// $TMPDIR, or else /tmp.
std::string temporary_folder();

// `requested`, or else the best place for spills: a disk of the node's own, failing that a shared file
// system, and failing that memory. docs/cluster.md lists the folders that are tried.
std::string choose_scratch(const std::string& requested);

// Collective. For the root's summary: where the ranks that have spilled did so, as in "/scratch (shared,
// Lustre)". Empty if none has.
std::string describe_spills(World& world, const PagePool& pool, const std::string& scratch);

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
