// Estimates the Jaccard similarity of two sets from 1 KiB of each, with a standard error of 0.031 at most.
// Its state depends only on the set of keys, never on the order of adding or merging, nor on the machine.
//
// Each slot ranks all keys in a random order of its own, and remembers the first. Two sets agree in a slot
// if the first key of their union is in both, and the chance of that is their similarity.
//
// A key's hash gives it one home slot, in which it ranks before all keys that have another home. So a key
// needs to be ranked only at home and in the slots that are home to no key yet, and a large set has none.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "rankfold/sketch/key_hash.h"

namespace rankfold {

struct Similarity {
  double value;
  double low;
  double high;

  bool operator==(const Similarity&) const = default;
};

class MinHash {
 public:
  static constexpr std::size_t kSlots = 256;
  using Slots = std::array<std::uint32_t, kSlots>;

  MinHash() { slots_.fill(~std::uint32_t{0}); }

  void add(std::string_view key) { add_hashes(std::array{hash_key(key).first}); }
  // Keys by their hashes, all of whose bits must look random. It is fastest with many at once.
  void add_hashes(std::span<const std::uint64_t> hashes);

  // Makes this the sketch of the union.
  void merge(const MinHash& other);

  // The bounds hold 95% of the time. Two empty sets are equal.
  Similarity similarity(const MinHash& other) const;

  const Slots& slots() const { return slots_; }

  // Writes a digest: one byte for each slot. Slots that differ get the same byte once in 256 times.
  void write_digest(char* out) const;
  // In how many slots two digests agree.
  static std::size_t count_agreeing(const char* digest, const char* other);

  bool operator==(const MinHash&) const = default;

  // The slots, as 32-bit little-endian numbers.
  static std::size_t encoded_size() { return sizeof(Slots); }
  void encode(char* out) const { store(out, slots_); }
  static MinHash decode(std::string_view bytes);

 private:
  Slots slots_;
};

}  // namespace rankfold
