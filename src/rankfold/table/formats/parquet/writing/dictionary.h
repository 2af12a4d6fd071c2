// Numbers the different values of a chunk in the order in which they first occur.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "rankfold/base/hash.h"

namespace rankfold::parquet::writing {

// A Value is 64 bits, or a view of bytes that are followed by kPadding more.
template <class Value>
class Dictionary {
 public:
  // It takes at most 9 MiB, however many entries are allowed.
  void restart(std::uint64_t most_entries) {
    most_entries_ = std::min<std::uint64_t>(most_entries, kMostEntries);
    entries_.clear();
    bytes_.clear();
    resize(kFewestSlots);
  }

  const std::vector<Value>& entries() const { return entries_; }

  // Adds the values that are new. Returns false if there is no room for one.
  bool find(std::span<const Value> values, std::uint32_t* indices) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      indices[i] = hash_of(values[i]);
      fetch_early(&slots_[indices[i] & mask_]);
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      indices[i] = index_of(values[i], indices[i]);
      if (indices[i] == kFull) return false;
    }
    return true;
  }

 private:
  static constexpr std::uint32_t kFull = ~std::uint32_t{0};
  static constexpr bool kHasBytes = std::is_same_v<Value, std::string_view>;
  static constexpr std::size_t kMostEntries = std::size_t{1} << 17;
  static constexpr std::size_t kMostBytes = 4 * kMiB;
  static constexpr std::size_t kFewestSlots = 64;

  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t index = kFull;
  };

  // Of at most 16 bytes, with no branch on their number.
  static Uint128 short_bytes(std::string_view bytes) {
    return load<Uint128>(bytes.data()) &
           load<Uint128>(kOnesThenZeros.data() + sizeof(Uint128) - bytes.size());
  }
  static constexpr std::string_view kOnesThenZeros{
      "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", 32};

  static std::uint32_t hash_of(std::uint64_t value) { return static_cast<std::uint32_t>(scramble(value)); }
  static std::uint32_t hash_of(std::string_view value) {
    if (value.size() > sizeof(Uint128)) return static_cast<std::uint32_t>(hash_bytes(value));
    const Uint128 bytes = short_bytes(value);
    return hash_of(
        static_cast<std::uint64_t>(bytes) +
        folded_multiply(static_cast<std::uint64_t>(bytes >> 64) + value.size(), 0x9e3779b97f4a7c15));
  }
  static bool same(std::uint64_t a, std::uint64_t b) { return a == b; }
  static bool same(std::string_view a, std::string_view b) {
    return a.size() == b.size() && (a.size() <= sizeof(Uint128) ? short_bytes(a) == short_bytes(b) : a == b);
  }

  std::uint32_t index_of(Value value, std::uint32_t hash) {
    std::size_t at = hash & mask_;
    for (; slots_[at].index != kFull; at = (at + 1) & mask_) {
      if (slots_[at].hash == hash && same(entries_[slots_[at].index], value)) return slots_[at].index;
    }
    return insert(value, hash, at);
  }

  [[gnu::noinline]] std::uint32_t insert(Value value, std::uint32_t hash, std::size_t at) {
    if (entries_.size() == most_entries_) return kFull;
    if constexpr (kHasBytes) {
      if (bytes_.size() + value.size() > kMostBytes) return kFull;
      bytes_.reserve(kMostBytes + kPadding);
      const char* const copy = bytes_.data() + bytes_.size();
      bytes_.append(value);
      value = {copy, value.size()};
    }
    const auto index = static_cast<std::uint32_t>(entries_.size());
    slots_[at] = {hash, index};
    entries_.push_back(value);
    // A small table is kept sparse, since a second probe costs more than a larger table would.
    if (entries_.size() * (slots_.size() < 16 * kKiB ? 16 : 2) > slots_.size()) {
      resize(2 * slots_.size());
    }
    return index;
  }

  void resize(std::size_t slots) {
    slots_.assign(slots, {});
    mask_ = slots - 1;
    for (std::uint32_t index = 0; index < entries_.size(); ++index) {
      const std::uint32_t hash = hash_of(entries_[index]);
      std::size_t at = hash & mask_;
      while (slots_[at].index != kFull) at = (at + 1) & mask_;
      slots_[at] = {hash, index};
    }
  }

  std::size_t most_entries_ = 0;
  std::size_t mask_ = 0;
  std::vector<Slot> slots_;
  std::vector<Value> entries_;
  std::string bytes_;  // Of the entries. It never moves.
};

}  // namespace rankfold::parquet::writing
