#include "rankfold/shuffle/sort/splitters.h"

#include <array>
#include <bit>
#include <cmath>
#include <iterator>

#include "rankfold/record/codec.h"
#include "rankfold/shuffle/exchange.h"
#include "rankfold/shuffle/sort/sorted_reader.h"

namespace rankfold {
namespace {

// The least string after `text`, with no spare capacity.
std::string successor_of(std::string_view text) {
  std::string next(text.size() + 1, '\0');
  text.copy(next.data(), text.size());
  return next;
}

constexpr std::size_t kAbreast = 8;

// So many binary searches go side by side, in registers. The size of `sorted` is a power of two.
void count_below(std::span<const Uint128> sorted, const Uint128* sought, std::size_t* counts) {
  const char* const start = bytes_of(sorted).data();
  std::array<const char*, kAbreast> ends;  // NOLINT(*-member-init)
  ends.fill(start);
  for (std::size_t step = sorted.size_bytes() / 2; step >= sizeof(Uint128); step /= 2) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kAbreast; ++i)
      ends[i] +=
          step & (0 - static_cast<std::size_t>(load<Uint128>(ends[i] + step - sizeof(Uint128)) < sought[i]));
  }
  for (std::size_t i = 0; i < kAbreast; ++i)
    counts[i] = static_cast<std::size_t>(ends[i] - start) / sizeof(Uint128);
}

}  // namespace

Splitters::Splitters(std::vector<std::string> bounds) : bounds_(std::move(bounds)) {
  if (!bounds_.empty()) shared_ = bounds_.front().substr(0, common_prefix(bounds_.front(), bounds_.back()));
  for (const std::string& bound : bounds_) {
    const std::string padded = bound.substr(shared_.size(), 16) + std::string(16, '\0');
    prefixes_.push_back(wide_order_prefix(padded));
  }
  for (const Uint128 prefix : prefixes_) {
    tie_ends_.push_back(static_cast<std::size_t>(
        std::upper_bound(prefixes_.begin(), prefixes_.end(), prefix) - prefixes_.begin()));
  }
  tie_ends_.push_back(bounds_.size());
  prefixes_.resize(std::bit_ceil(bounds_.size() + 1), ~Uint128{0});
}

bool Splitters::is_uniform(std::size_t bucket) const {
  return bucket > 0 && bucket < bounds_.size() && bounds_[bucket].size() == bounds_[bucket - 1].size() + 1 &&
         bounds_[bucket].back() == '\0' && bounds_[bucket].starts_with(bounds_[bucket - 1]);
}

void Splitters::buckets_of(std::span<const Record> records, Compared compared, std::size_t* buckets) const {
  const std::size_t shared = shared_.size();
  const std::size_t count = records.size();
  std::array<Uint128, kBatch + kAbreast> sought;     // NOLINT(*-member-init)
  std::array<std::size_t, kBatch + kAbreast> below;  // NOLINT(*-member-init)
  std::array<bool, kBatch> is_odd;                   // NOLINT(*-member-init)
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view text = compared_part(records[i], compared);
    is_odd[i] = common_prefix(text, shared_) < shared;
    sought[i] = is_odd[i] ? 0 : wide_order_prefix({text.data() + shared, text.size() - shared});
  }
  std::fill_n(&sought[count], kAbreast, 0);
  for (std::size_t first = 0; first < count; first += kAbreast)
    count_below(prefixes_, &sought[first], &below[first]);
  for (std::size_t i = 0; i < count; ++i) {
    if (is_odd[i]) {
      buckets[i] = bucket_of(compared_part(records[i], compared));
    } else if (prefixes_[below[i]] == sought[i]) {
      buckets[i] = break_tie(below[i], compared_part(records[i], compared));
    } else {
      buckets[i] = below[i];
    }
  }
}

std::size_t Splitters::break_tie(std::size_t first, std::string_view text) const {
  const std::string* const bounds = bounds_.data();
  return static_cast<std::size_t>(std::upper_bound(bounds + first, bounds + tie_ends_[first], text) - bounds);
}

// A rank's share varies by one over the root of this, and the largest of many shares lies further out.
std::size_t samples_per_rank(std::size_t ranks, const PagePool& pool) {
  return std::max(std::clamp<std::size_t>(128 * ranks, 1024, 4096), 4 * Exchange::most_buckets(pool) / ranks);
}

std::size_t sort_buckets(std::size_t ranks, const PagePool& pool, std::uint64_t bytes) {
  const std::size_t ideal = SortedReader::ideal_run(pool);
  // Every rank may send a message to every bucket, so a bucket has to be worth that many.
  const std::size_t smallest = std::min(ideal, std::max(64 * kKiB, 512 * ranks));
  return std::max<std::uint64_t>(std::min<std::uint64_t>(bytes / ideal, Exchange::most_buckets(pool)),
                                 std::clamp<std::uint64_t>(bytes / smallest, 1, ranks));
}

Division even_division(std::uint64_t bytes, std::size_t buckets, std::size_t ranks) {
  const std::size_t each = std::max<std::size_t>(1, buckets / ranks);
  // The errors of a rank's buckets partly cancel, and leave its share within about 2%.
  return {bytes, std::min(buckets, each * ranks),
          std::min(0.25, 0.02 * std::sqrt(static_cast<double>(each)))};
}

std::vector<Quantile> find_quantiles(World& world, Memory& memory, std::vector<Sample> samples,
                                     const Division& division) {
  const SortedSamples own(std::move(samples));
  QuantileSearch search(division.weight, division.parts, division.slack);
  for (auto seed = static_cast<std::uint64_t>(world.rank());; seed += world.ranks()) {
    const std::vector<QuantileSearch::Gap> gaps = search.gaps();
    if (gaps.empty()) return search.quantiles();
    std::vector<std::string> probes;
    std::size_t bytes = 0;
    for (const std::string& packed : world.all_gather(pack(own.propose(gaps, seed)))) {
      std::ranges::move(unpack<std::vector<std::string>>(packed), std::back_inserter(probes));
      bytes += packed.size();
    }
    const Lease lease(memory, bytes);
    probes = QuantileSearch::probes_from(std::move(probes));
    std::vector<std::uint64_t> weights = own.weigh(probes);
    world.all_reduce(weights, World::Op::kSum);
    search.learn(std::move(probes), weights);
  }
}

std::vector<std::string> bounds_at(const std::vector<Quantile>& quantiles) {
  std::vector<std::string> bounds;
  for (std::size_t index = 0; index < quantiles.size(); ++index) {
    std::string bound = quantiles[index].bytes;
    if (index > 0 && bound == quantiles[index - 1].bytes) bound += '\0';
    if (bounds.empty() || bounds.back() < bound) bounds.push_back(std::move(bound));
  }
  return bounds;
}

std::vector<std::string> own_bounds(std::vector<Sample> samples, std::size_t parts) {
  const std::uint64_t weight = weight_of(samples);
  std::ranges::sort(samples, {}, &Sample::bytes);
  std::vector<std::string> bounds;
  std::uint64_t through = 0;
  std::size_t part = 1;
  for (auto sample = samples.begin(); sample != samples.end(); ++sample) {
    through += sample->weight;
    if (sample + 1 != samples.end() && sample[1].bytes == sample->bytes) continue;
    const std::size_t first = part;
    while (part < parts && Uint128{weight} * part / parts < through) ++part;
    if (part > first && (bounds.empty() || bounds.back() < sample->bytes))
      bounds.push_back(std::move(sample->bytes));
    if (part > first + 1) bounds.push_back(successor_of(bounds.back()));
  }
  return bounds;
}

}  // namespace rankfold
