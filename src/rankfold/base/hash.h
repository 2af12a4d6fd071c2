// Hashing. The values are the same on every rank and machine.
#pragma once

#include <cstdint>
#include <string_view>

#include "rankfold/base/bytes.h"

namespace rankfold {

// XXH3.
std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed = 0);

inline std::uint64_t folded_multiply(std::uint64_t a, std::uint64_t b) {
  // GCC passes a product through memory if both its halves are used.
  return (a * b) ^ static_cast<std::uint64_t>((Uint128{a} * b) >> 64);
}

// A bijection in which every bit of the result depends on every bit of `value` (SplitMix64).
constexpr std::uint64_t scramble(std::uint64_t value) {
  value += 0x9e3779b97f4a7c15;
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

// Maps the high bits of a hash evenly onto 0 .. count - 1.
inline std::uint64_t scale_hash(std::uint64_t hash, std::uint64_t count) {
  return static_cast<std::uint64_t>((Uint128{hash} * count) >> 64);
}

}  // namespace rankfold
