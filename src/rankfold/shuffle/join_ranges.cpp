#include "rankfold/shuffle/join_ranges.h"

#include <algorithm>
#include <span>

namespace rankfold {
namespace {

using Samples = std::span<const Sample>;

std::string_view key_of(const Sample& sample) {
  return std::string_view(sample.bytes).substr(0, sample.key_size);
}

std::uint64_t weight_of(Samples samples) {
  std::uint64_t weight = 0;
  for (const Sample& sample : samples) weight += sample.weight;
  return weight;
}

Samples take_key(Samples& samples, std::string_view key) {
  std::size_t count = 0;
  while (count < samples.size() && key_of(samples[count]) == key) ++count;
  return std::exchange(samples, samples.subspan(count)).first(count);
}

// The least string after all that begin with `key`; empty if there is none.
std::string successor(std::string key) {
  while (!key.empty() && key.back() == '\xFF') key.pop_back();
  if (!key.empty()) key.back() = static_cast<char>(static_cast<std::uint8_t>(key.back()) + 1);
  return key;
}

class RangeBuilder {
 public:
  explicit RangeBuilder(std::uint64_t bucket_weight) : bucket_weight_(bucket_weight) {}

  void add_key(std::string_view key, Samples left, Samples right) {
    const Side heavier = weight_of(left) >= weight_of(right) ? Side::kLeft : Side::kRight;
    const Samples sliced = heavier == Side::kLeft ? left : right;
    // A sample may hold only the start of its key.
    if (weight_of(sliced) <= bucket_weight_ || sliced.front().key_size != key.size()) {
      add(key, weight_of(left) + weight_of(right));
      return;
    }
    cut(key);
    const std::size_t first = ranges_.bounds.size();
    for (const Sample& sample : sliced) add(sample.bytes, sample.weight);
    const std::span<JoinBucket> slices = std::span(ranges_.buckets).subspan(first);
    for (JoinBucket& slice : slices) slice = {first, slices.size(), heavier, 0};
    cut(successor(std::string(key)));
  }

  JoinRanges finish() {
    std::uint64_t segments = 0;
    for (std::size_t number = 0; number < ranges_.buckets.size(); ++number) {
      JoinBucket& bucket = ranges_.buckets[number];
      if (!bucket.slices_right() || bucket.first == number) ++segments;
      bucket.segment = segments - 1;
    }
    return std::move(ranges_);
  }

 private:
  void add(std::string_view start, std::uint64_t weight) {
    if (filled_ + (weight / 2) > bucket_weight_) cut(start);
    filled_ += weight;
  }

  void cut(std::string_view bound) {
    if (bound.empty() || (!ranges_.bounds.empty() && bound <= ranges_.bounds.back())) return;
    ranges_.bounds.emplace_back(bound);
    ranges_.buckets.push_back({ranges_.bounds.size(), 1, Side::kLeft, 0});
    filled_ = 0;
  }

  std::uint64_t bucket_weight_;
  std::uint64_t filled_ = 0;
  JoinRanges ranges_{{}, {{0, 1, Side::kLeft, 0}}};
};

}  // namespace

JoinRanges choose_join_ranges(std::vector<Sample> left, std::vector<Sample> right, std::size_t buckets) {
  std::ranges::sort(left, {}, &Sample::bytes);
  std::ranges::sort(right, {}, &Sample::bytes);
  RangeBuilder builder(divide_up(weight_of(left) + weight_of(right), buckets));
  for (Samples lefts = left, rights = right; !lefts.empty() || !rights.empty();) {
    const bool left_is_next =
        rights.empty() || (!lefts.empty() && key_of(lefts.front()) < key_of(rights.front()));
    const std::string_view key = key_of(left_is_next ? lefts.front() : rights.front());
    builder.add_key(key, take_key(lefts, key), take_key(rights, key));
  }
  return builder.finish();
}

}  // namespace rankfold
