#include "rankfold/shuffle/splitters.h"

#include <bit>

#include "rankfold/shuffle/exchange.h"
#include "rankfold/shuffle/sorted_reader.h"

namespace rankfold {

Splitters::Splitters(std::vector<std::string> bounds) : bounds_(std::move(bounds)) {
  if (!bounds_.empty()) shared_ = bounds_.front().substr(0, common_prefix(bounds_.front(), bounds_.back()));
  for (const std::string& bound : bounds_) {
    const std::string padded = bound.substr(shared_.size(), 16) + std::string(16, '\0');
    prefixes_.push_back(prefix_of(padded.data(), 16));
  }
  for (const Uint128 prefix : prefixes_) {
    tie_ends_.push_back(static_cast<std::size_t>(
        std::upper_bound(prefixes_.begin(), prefixes_.end(), prefix) - prefixes_.begin()));
  }
  tie_ends_.push_back(bounds_.size());
  prefixes_.resize(std::bit_ceil(bounds_.size() + 1), ~Uint128{0});
}

std::vector<std::string> Splitters::choose_bounds(std::vector<Sample> samples, std::size_t buckets) {
  std::ranges::sort(samples, {}, &Sample::bytes);
  Uint128 total = 0;
  for (const Sample& sample : samples) total += sample.weight;
  std::vector<std::string> bounds;
  const std::string* previous = nullptr;
  Uint128 seen = 0;
  std::size_t next = 1;
  for (const Sample& sample : samples) {
    seen += sample.weight;
    for (; next < buckets && seen * buckets > total * next; ++next) {
      const bool repeats = previous != nullptr && *previous == sample.bytes;
      std::string bound = repeats ? sample.bytes + '\0' : sample.bytes;
      if (bounds.empty() || bounds.back() < bound) bounds.push_back(std::move(bound));
      previous = &sample.bytes;
    }
  }
  return bounds;
}

bool Splitters::is_uniform(std::size_t bucket) const {
  return bucket > 0 && bucket < bounds_.size() && bounds_[bucket] == bounds_[bucket - 1] + '\0';
}

std::size_t Splitters::break_tie(std::size_t first, std::string_view text) const {
  const std::string* const bounds = bounds_.data();
  return static_cast<std::size_t>(std::upper_bound(bounds + first, bounds + tie_ends_[first], text) - bounds);
}

// A rank's share then varies by about 3%, and the root sorts no more than half a million samples.
std::size_t samples_per_rank(const World& world, const PagePool& pool) {
  const std::size_t wanted = std::max<std::size_t>(1024, 4 * Exchange::most_buckets(pool) / world.ranks());
  return std::clamp<std::size_t>(256 * kKiB / world.ranks(), 16, wanted);
}

std::size_t sort_buckets(const World& world, const PagePool& pool, std::uint64_t bytes) {
  const std::uint64_t wanted =
      std::min<std::uint64_t>(bytes / SortedReader::ideal_run(pool), Exchange::most_buckets(pool));
  return std::max<std::size_t>(1, wanted / world.ranks()) * world.ranks();
}

std::vector<Sample> gather_samples(World& world, const std::vector<Sample>& samples) {
  std::vector<Sample> all;
  for (const std::string& bytes : world.gather(pack(samples))) {
    std::ranges::move(unpack<std::vector<Sample>>(bytes), std::back_inserter(all));
  }
  return all;
}

}  // namespace rankfold
