// The hash of every saved sketch: MurmurHash3 x64 128 with seed 9001, as in Apache DataSketches. It is part
// of the file formats, and inline because hashing is most of what a sketch does.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "rankfold/base/bytes.h"
#include "rankfold/base/hash.h"

namespace rankfold {

struct KeyHash {
  std::uint64_t first;
  std::uint64_t second;
};

inline constexpr std::uint64_t kKeyHashSeed = 9001;

namespace murmur {

inline constexpr std::uint64_t kC1 = 0x87C37B91114253D5;
inline constexpr std::uint64_t kC2 = 0x4CF5AD432745937F;

// Up to 8 bytes, by overlapping loads that stay inside them.
inline std::uint64_t load_short(const char* bytes, std::size_t size) {
  if (size >= 4)
    return load<std::uint32_t>(bytes) | std::uint64_t{load<std::uint32_t>(bytes + size - 4)}
                                            << 8 * (size - 4);
  if (size == 0) return 0;
  const auto byte = [&](std::size_t i) { return std::uint64_t{load<std::uint8_t>(bytes + i)} << 8 * i; };
  return byte(0) | byte(size / 2) | byte(size - 1);
}

constexpr std::uint64_t mix_first(std::uint64_t word) { return std::rotl(word * kC1, 31) * kC2; }
constexpr std::uint64_t mix_second(std::uint64_t word) { return std::rotl(word * kC2, 33) * kC1; }

constexpr std::uint64_t finish(std::uint64_t value) {
  value = (value ^ value >> 33) * 0xFF51AFD7ED558CCD;
  value = (value ^ value >> 33) * 0xC4CEB9FE1A85EC53;
  return value ^ value >> 33;
}

}  // namespace murmur

inline KeyHash hash_key(std::string_view key) {
  std::uint64_t first = kKeyHashSeed;
  std::uint64_t second = kKeyHashSeed;
  const char* bytes = key.data();
  std::size_t rest = key.size();
  for (; rest >= 16; rest -= 16, bytes += 16) {
    first ^= murmur::mix_first(load<std::uint64_t>(bytes));
    first = (std::rotl(first, 27) + second) * 5 + 0x52DCE729;
    second ^= murmur::mix_second(load<std::uint64_t>(bytes + 8));
    second = (std::rotl(second, 31) + first) * 5 + 0x38495AB5;
  }
  if (rest > 8) {
    first ^= murmur::mix_first(load<std::uint64_t>(bytes));
    second ^= murmur::mix_second(load<std::uint64_t>(bytes + rest - 8) >> 8 * (16 - rest));
  } else {
    first ^= murmur::mix_first(murmur::load_short(bytes, rest));
  }
  first ^= key.size();
  second ^= key.size();
  first += second;
  second = murmur::finish(second + first);
  first = murmur::finish(first) + second;
  return {first, second + first};
}

// A hash whose high bits are unrelated to those of `hash`, for a sketch's next probe.
constexpr std::uint64_t next_hash(std::uint64_t hash) { return hash * 0xF1357AEA2E62A9C5; }

}  // namespace rankfold
