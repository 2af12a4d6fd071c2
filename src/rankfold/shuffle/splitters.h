// Divides byte strings into ordered buckets of about equal size.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/comm/world.h"
#include "rankfold/shuffle/record_store.h"

namespace rankfold {

// Bucket b holds the strings from bound b - 1 up to, but not including, bound b.
class Splitters {
 public:
  // `bounds` ascend strictly.
  explicit Splitters(std::vector<std::string> bounds = {});

  // Bounds for about `buckets` buckets. A string that fills more than one gets a bucket to itself.
  static std::vector<std::string> choose_bounds(std::vector<Sample> samples, std::size_t buckets);

  std::size_t buckets() const { return bounds_.size() + 1; }
  // Whether the bucket can hold only one string, and so needs no sorting.
  bool is_uniform(std::size_t bucket) const;

  // `text` is padded.
  std::size_t bucket_of(std::string_view text) const {
    const std::size_t shared = shared_.size();
    if (shared > 0) {
      const int order = text.substr(0, shared).compare(shared_);
      if (order != 0) return order < 0 ? 0 : bounds_.size();
    }
    const Uint128 prefix = prefix_of(text.data() + shared, text.size() - shared);
    const Uint128* const prefixes = prefixes_.data();
    std::size_t below = 0;
    for (std::size_t step = prefixes_.size() / 2; step > 0; step /= 2) {
      below += step & (0 - static_cast<std::size_t>(prefixes[below + step - 1] < prefix));
    }
    return prefixes[below] != prefix ? below : break_tie(below, text);
  }

 private:
  static Uint128 prefix_of(const char* text, std::size_t size) {
    return (Uint128{order_prefix(text, size)} << 64) |
           order_prefix(text + 8, size - std::min<std::size_t>(size, 8));
  }
  std::size_t break_tie(std::size_t first, std::string_view text) const;

  std::vector<std::string> bounds_;
  std::string shared_;                 // What all bounds begin with.
  std::vector<Uint128> prefixes_;      // The next 16 bytes of each, then all ones up to a power of two.
  std::vector<std::size_t> tie_ends_;  // For each bound, the first with a larger prefix.
};

// How many samples each rank takes, and into how many buckets `bytes` over all ranks are sorted.
std::size_t samples_per_rank(const World& world, const PagePool& pool);
std::size_t sort_buckets(const World& world, const PagePool& pool, std::uint64_t bytes);
// Collective. All ranks' samples, on the root.
std::vector<Sample> gather_samples(World& world, const std::vector<Sample>& samples);

}  // namespace rankfold
