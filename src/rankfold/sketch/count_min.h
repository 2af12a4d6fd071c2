// Estimates how often each key occurs, in four rows of 64-bit counters. A key adds to one counter a row, so
// the least of them is never below its count. The counters are plain sums: no order of adding or merging
// changes them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "rankfold/base/memory.h"
#include "rankfold/sketch/estimate.h"
#include "rankfold/sketch/key_hash.h"

namespace rankfold {

class CountMin {
 public:
  static constexpr std::size_t kDepth = 4;
  static constexpr std::uint64_t kDefaultWidth = 1 << 18;
  static constexpr std::uint64_t kMaxWidth = 1 << 25;

  explicit CountMin(std::uint64_t width = kDefaultWidth);
  CountMin(const CountMin& other);
  CountMin& operator=(const CountMin& other) { return *this = CountMin(other); }
  CountMin(CountMin&&) noexcept = default;
  CountMin& operator=(CountMin&&) noexcept = default;
  ~CountMin() = default;

  // Throws if the sum of all weights passes 2^64 - 1, so no counter wraps.
  void add(std::string_view key, std::uint64_t weight = 1) {
    note_addition(weight);
    raise(hash_key(key).first, weight);
  }

  // Throws unless the widths are equal.
  void merge(const CountMin& other);

  // Replaces each number by its sum over a set of sketches of one width, as an all-reduce does.
  using Sum = std::function<void(std::span<std::uint64_t>)>;
  // Merges all of that set into each of them.
  void merge_all(const Sum& sum);

  // The count is never above `high`. With 95% confidence, no key's count is below its `low`.
  // The first call after a change reads all the counters.
  Estimate estimate(std::string_view key) const;

  std::uint64_t upper_bound(std::string_view key) const { return upper_bound(hash_key(key).first); }

  std::uint64_t width() const { return width_; }
  std::uint64_t total() const { return total_; }
  // Row after row.
  std::span<const std::uint64_t> counters() const { return {cells(), kDepth * width_}; }

  // The width, the total, the number of additions and the counters, in 64 bits each.
  std::size_t encoded_size() const;
  void encode(char* out) const;
  static CountMin decode(std::string_view bytes) { return take_from(bytes); }

 private:
  friend class HeavyHitters;

  // What other keys add to the least of a key's counters.
  struct Noise {
    std::uint64_t typical;
    std::uint64_t most;
    std::uint64_t additions;  // When it was measured.
  };

  [[noreturn]] static void throw_overflow();
  static CountMin take_from(std::string_view& bytes);
  Noise measure_noise() const;

  std::uint64_t* cells() const { return reinterpret_cast<std::uint64_t*>(mapping_.data()); }

  void note_addition(std::uint64_t weight) {
    if (weight > ~total_) throw_overflow();
    total_ += weight;
    ++additions_;
  }

  // Returns the least of update(counter) over the counters of a hash.
  template <class F>
  std::uint64_t least(std::uint64_t hash, F update) const {
    const std::uint64_t width = width_;
    std::uint64_t* row = cells();
    std::uint64_t result = ~std::uint64_t{0};
    for (std::size_t i = 0; i < kDepth; ++i, row += width, hash = next_hash(hash)) {
      result = std::min(result, update(row[scale_hash(hash, width)]));
    }
    return result;
  }

  void prefetch(std::uint64_t hash) const {
    least(hash, [](const std::uint64_t& counter) {
      fetch_early(&counter);
      return std::uint64_t{0};
    });
  }

  std::uint64_t raise(std::uint64_t hash, std::uint64_t weight) {
    return least(hash, [weight](std::uint64_t& counter) { return counter += weight; });
  }

  std::uint64_t upper_bound(std::uint64_t hash) const {
    return least(hash, [](std::uint64_t counter) { return counter; });
  }

  std::uint64_t width_;
  std::uint64_t total_ = 0;
  std::uint64_t additions_ = 0;
  Mapping mapping_;
  mutable std::optional<Noise> noise_;
};

}  // namespace rankfold
