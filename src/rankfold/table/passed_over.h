// Counts of the lines of a table's files that were not rows.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace rankfold {

struct PassedOver {
  enum Kind : std::uint8_t { kTitle, kComment, kBlank, kRepeatedHeader, kTotals, kKinds };

  std::array<std::uint64_t, kKinds> lines{};

  void add(Kind kind) { ++lines[kind]; }
  void add(const PassedOver& more) {
    for (std::size_t kind = 0; kind < kKinds; ++kind) lines[kind] += more.lines[kind];
  }
};

}  // namespace rankfold
