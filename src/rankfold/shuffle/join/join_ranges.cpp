#include "rankfold/shuffle/join/join_ranges.h"

#include <algorithm>
#include <array>

#include "rankfold/shuffle/exchange.h"

namespace rankfold {
namespace {

// Ascending, and without repeats.
using Keys = std::vector<std::string>;

// The place of the sample's key among `keys`, or their count.
std::size_t index_in(const Keys& keys, const Sample& sample) {
  const std::string_view key = compared_part(sample, Compared::kKey);
  const auto found = std::ranges::lower_bound(keys, key, std::less());
  const bool is_there = holds_whole_key(sample) && found != keys.end() && *found == key;
  return is_there ? static_cast<std::size_t>(found - keys.begin()) : keys.size();
}

// The least string after all that begin with `key`; empty if there is none.
std::string successor(std::string key) {
  while (!key.empty() && key.back() == '\xFF') key.pop_back();
  if (!key.empty()) key.back() = static_cast<char>(static_cast<std::uint8_t>(key.back()) + 1);
  return key;
}

// The samples among which bounds may fall: whole on the side that is sliced, and keys on the side that is
// not.
std::vector<Sample> samples_to_divide(const std::vector<Sample>& left, const std::vector<Sample>& right,
                                      const Keys& sliced_on_right) {
  const auto is_sliced_on_right = [&](const Sample& sample) {
    return index_in(sliced_on_right, sample) < sliced_on_right.size();
  };
  std::vector<Sample> samples = left;
  std::erase_if(samples, is_sliced_on_right);
  for (const Sample& sample : right) {
    const Compared compared = is_sliced_on_right(sample) ? Compared::kWholeRecord : Compared::kKey;
    samples.push_back({std::string(compared_part(sample, compared)), sample.key_size, sample.weight});
  }
  return samples;
}

// Collective. The keys whose right records fill more than a bucket, and outweigh their left ones.
Keys keys_heavy_on_right(World& world, const std::vector<Quantile>& quantiles, std::uint64_t bucket_weight,
                         const std::vector<Sample>& left, const std::vector<Sample>& right) {
  Keys heavy;
  for (const Quantile& quantile : quantiles) {
    if (quantile.weight > bucket_weight && (heavy.empty() || heavy.back() != quantile.bytes))
      heavy.push_back(quantile.bytes);
  }
  if (heavy.empty()) return {};
  const auto weights_in = [&](const std::vector<Sample>& samples) {
    std::vector<std::uint64_t> weights(heavy.size() + 1);
    for (const Sample& sample : samples) weights[index_in(heavy, sample)] += sample.weight;
    world.all_reduce(weights, World::Op::kSum);
    return weights;
  };
  const std::vector<std::uint64_t> on_left = weights_in(left);
  const std::vector<std::uint64_t> on_right = weights_in(right);
  Keys keys;
  for (std::size_t index = 0; index < heavy.size(); ++index) {
    if (on_right[index] > std::max(on_left[index], bucket_weight)) keys.push_back(std::move(heavy[index]));
  }
  return keys;
}

// Collective. A bucket may give far more than it holds, so each rank takes several, and small ones too.
Division join_division(Context& context, const std::vector<Sample>& samples) {
  constexpr std::size_t kSmallestBucket = 4 * kKiB;
  const std::size_t ranks = context.world.ranks();
  const std::uint64_t bytes = context.world.sum(weight_of(samples));
  const std::size_t small_buckets =
      std::min({16 * ranks, Exchange::most_buckets(context.pool), bytes / kSmallestBucket});
  return even_division(bytes, std::max(sort_buckets(ranks, context.pool, bytes), small_buckets), ranks);
}

}  // namespace

JoinRanges::JoinRanges(Context& context, const std::vector<Sample>& left, const std::vector<Sample>& right) {
  std::vector<Sample> samples = samples_to_divide(left, right, {});
  const Division division = join_division(context, samples);
  std::vector<Quantile> quantiles =
      find_quantiles(context.world, context.memory, std::move(samples), division);
  const Keys sliced =
      keys_heavy_on_right(context.world, quantiles, division.weight / division.parts, left, right);
  if (!sliced.empty()) {
    samples = samples_to_divide(left, right, sliced);
    const Division without_copies = join_division(context, samples);
    quantiles = find_quantiles(context.world, context.memory, std::move(samples), without_copies);
  }

  std::vector<std::string> bounds = bounds_at(quantiles);
  for (const std::string& key : sliced) bounds.insert(bounds.end(), {key, successor(key)});
  std::erase(bounds, "");
  std::ranges::sort(bounds);
  bounds.erase(std::unique(bounds.begin(), bounds.end()), bounds.end());
  splitters_ = Splitters(std::move(bounds));

  for (std::size_t bucket = 0; bucket < buckets(); ++bucket) right_slices_.push_back({bucket, 1});
  for (const std::string& key : sliced) {
    const std::string padded = key + std::string(kPadding, '\0');
    const std::size_t first = splitters_.bucket_of({padded.data(), key.size()});
    const BucketSpan slices{first, splitters_.buckets_with_prefix(key, first)};
    std::ranges::fill(std::span(right_slices_).subspan(first, slices.count), slices);
  }
}

void JoinRanges::buckets_of(std::span<const Record> records, Side side, BucketSpan* spans) const {
  std::array<std::size_t, Splitters::kBatch> found;  // NOLINT(*-member-init)
  splitters_.buckets_of(records, side == Side::kLeft ? Compared::kWholeRecord : Compared::kKey, found.data());
  for (std::size_t i = 0; i < records.size(); ++i)
    spans[i] = side == Side::kLeft ? right_slices_[found[i]] : right_buckets(records[i], found[i]);
}

// `first` is the bucket of the record's key.
BucketSpan JoinRanges::right_buckets(const Record& record, std::size_t first) const {
  if (right_slices_[first].count > 1) return {splitters_.bucket_of(framing::joined(record)), 1};
  return {first, splitters_.buckets_with_prefix(record.key, first)};
}

}  // namespace rankfold
