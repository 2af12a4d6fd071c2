// Divides byte strings into ordered buckets of about equal size.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/base/pages.h"
#include "rankfold/comm/world.h"
#include "rankfold/shuffle/sort/quantile_search.h"

namespace rankfold {

// Bucket b holds the strings from bound b - 1 up to, but not including, bound b.
class Splitters {
 public:
  // `bounds` ascend strictly.
  explicit Splitters(std::vector<std::string> bounds = {});

  std::size_t buckets() const { return bounds_.size() + 1; }
  // Empty for the first bucket.
  std::string_view start_of(std::size_t bucket) const {
    return bucket == 0 ? std::string_view() : bounds_[bucket - 1];
  }
  // Whether the bucket can hold only one string, and so needs no sorting.
  bool is_uniform(std::size_t bucket) const;
  // How many buckets can hold strings that begin with `prefix`, given the bucket of `prefix` itself.
  std::size_t buckets_with_prefix(std::string_view prefix, std::size_t first) const {
    std::size_t last = first;
    while (last < bounds_.size() && bounds_[last].starts_with(prefix)) ++last;
    return last - first + 1;
  }

  // `text` is padded.
  std::size_t bucket_of(std::string_view text) const {
    const std::size_t shared = shared_.size();
    if (shared > 0) {
      const int order = text.substr(0, shared).compare(shared_);
      if (order != 0) return order < 0 ? 0 : bounds_.size();
    }
    const Uint128 prefix = wide_order_prefix({text.data() + shared, text.size() - shared});
    const Uint128* const prefixes = prefixes_.data();
    std::size_t below = 0;
    for (std::size_t step = prefixes_.size() / 2; step > 0; step /= 2) {
      below += step & (0 - static_cast<std::size_t>(prefixes[below + step - 1] < prefix));
    }
    return prefixes[below] != prefix ? below : break_tie(below, text);
  }

  // Likewise for up to kBatch framed records, whose searches then overlap.
  static constexpr std::size_t kBatch = 128;
  void buckets_of(std::span<const Record> records, Compared compared, std::size_t* buckets) const;

 private:
  std::size_t break_tie(std::size_t first, std::string_view text) const;

  std::vector<std::string> bounds_;
  std::string shared_;                 // What all bounds begin with.
  std::vector<Uint128> prefixes_;      // The next 16 bytes of each, then all ones up to a power of two.
  std::vector<std::size_t> tie_ends_;  // For each bound, the first with a larger prefix.
};

// How samples are to be divided. The same on every rank.
struct Division {
  std::uint64_t weight;  // Of all ranks' samples.
  std::size_t parts;
  double slack;  // How far a bound may lie from its place, as a fraction of a part.
};

// How many samples each rank takes, and into how many buckets `bytes` over all ranks are sorted.
std::size_t samples_per_rank(std::size_t ranks, const PagePool& pool);
std::size_t sort_buckets(std::size_t ranks, const PagePool& pool, std::uint64_t bytes);
// Into at most `buckets` buckets, which give each rank the same share when they are dealt in turn.
Division even_division(std::uint64_t bytes, std::size_t buckets, std::size_t ranks);

// Collective.
std::vector<Quantile> find_quantiles(World& world, Memory& memory, std::vector<Sample> samples,
                                     const Division& division);
// Bounds for Splitters. A string that fills more than one part gets a bucket to itself.
std::vector<std::string> bounds_at(const std::vector<Quantile>& quantiles);
// Likewise, from this rank's samples alone. They may be whole records, so none is copied more than once.
std::vector<std::string> own_bounds(std::vector<Sample> samples, std::size_t parts);

}  // namespace rankfold
