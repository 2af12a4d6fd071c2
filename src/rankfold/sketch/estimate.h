// What a sketch answers with: never a number without its bounds.
#pragma once

#include <cstdint>

namespace rankfold {

struct Estimate {
  std::uint64_t value;
  std::uint64_t low;
  std::uint64_t high;

  bool operator==(const Estimate&) const = default;
};

}  // namespace rankfold
