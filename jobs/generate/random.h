// Random numbers for synthetic inputs. They use integers alone, so that a seed gives the same bytes on
// every machine; the standard distributions and libm do not promise that.
#pragma once

#include <bit>
#include <cstdint>

#include "rankfold/base/hash.h"

namespace rankfold::synthetic {

// The stream of numbers that belongs to one item, such as a row, under a seed.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t item) : state_(scramble(scramble(seed) + item)) {}

  std::uint64_t next() { return scramble(state_ += 0x9E3779B97F4A7C15); }

  // Uniform in [0, size).
  std::uint64_t below(std::uint64_t size) { return scale_hash(next(), size); }
  // Uniform in [least, most].
  std::uint64_t between(std::uint64_t least, std::uint64_t most) { return least + below(most - least + 1); }

  // In [0, size), where k has a probability proportional to 1 / (k + 1). Draws a power of two, then a
  // number up to the next one, and keeps that in proportion to its weight.
  std::uint64_t zipf(std::uint64_t size) {
    const auto octaves = static_cast<std::uint64_t>(std::bit_width(size));
    while (true) {
      const std::uint64_t first = std::uint64_t{1} << below(octaves);
      const std::uint64_t rank = first + (next() & (first - 1));
      if (below(rank) < first && rank <= size) return rank - 1;
    }
  }

 private:
  std::uint64_t state_;
};

// A seeded bijection on [0, size): mixes the low bits until the result is in range.
constexpr std::uint64_t permute(std::uint64_t value, std::uint64_t size, std::uint64_t seed) {
  const std::uint64_t mask = std::bit_ceil(size) - 1;
  const int shift = std::popcount(mask) / 2 + 1;
  do {
    for (std::uint64_t round = 0; round < 3; ++round) {
      value = (value + scramble(seed + round)) * 0x9E3779B97F4A7C15 & mask;
      value ^= value >> shift;
    }
  } while (value >= size);
  return value;
}

}  // namespace rankfold::synthetic
