// What the machine, its control group and Slurm allow a rank to use.
#pragma once

#include <cstdint>
#include <string>

#include "rankfold/comm/world.h"

namespace rankfold {

// Collective. The budget of every rank: the least of their `requested` bytes, or where that is 0, of their
// shares of their nodes.
std::uint64_t agree_on_budget(World& world, std::uint64_t requested);

// `requested`, or else $TMPDIR.
std::string choose_scratch(const std::string& requested);

// The most memory that this process has had resident.
std::uint64_t peak_resident_bytes();

}  // namespace rankfold
