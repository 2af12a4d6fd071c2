// What the tests in *_mpi_test.cpp share.
//
// Every rank draws the same seeded data, takes its own share, and checks against the whole. Use EXPECT, and
// never ASSERT: a rank that returned early would leave the others in a collective.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "rankfold/runtime/context.h"

namespace rankfold {

// Collective. `memory` is each rank's budget.
inline void on_ranks(MPI_Comm communicator, std::uint64_t memory, const std::function<void(Context&)>& body) {
  Settings settings;
  settings.memory = memory;
  settings.quiet = true;
  World world(communicator);
  std::optional<Context> context;
  world.run([&] { body(context.emplace(world, settings)); });
}

inline void on_ranks(std::uint64_t memory, const std::function<void(Context&)>& body) {
  on_ranks(MPI_COMM_WORLD, memory, body);
}

// Whether item `index` is this rank's when items are dealt in turn.
inline bool is_own(const World& world, std::size_t index) {
  return index % world.ranks() == static_cast<std::size_t>(world.rank());
}

// Strings that are hard to order: empty, equal, prefixes of one another, long, and with the bytes 0 and 255.
inline std::vector<std::string> awkward_strings(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::string> strings(count);
  for (std::string& text : strings) {
    text.assign(random() % 50 == 0 ? 300 : 8 * (random() % 4), 'p');
    for (std::uint64_t left = random() % 9; left > 0; --left) text += "\0\1ab\xFF"[random() % 5];
  }
  return strings;
}

}  // namespace rankfold
