// The choice of a sort's buckets, at rank counts that no test can start.
#include "rankfold/shuffle/sort/splitters.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "rankfold/base/hash.h"

namespace rankfold {
namespace {

constexpr std::size_t kManyRanks = 8192;
using Gaps = std::vector<QuantileSearch::Gap>;
using Strings = std::vector<std::string>;

std::string text_of(std::uint64_t number) {
  std::string text(sizeof number, '\0');
  store(text.data(), __builtin_bswap64(number));
  return text;
}

std::uint64_t number_of(std::string_view text) { return text.empty() ? 0 : load_big_endian(text.data()); }

struct Outcome {
  std::vector<Quantile> quantiles;
  std::size_t probes = 0;
  std::size_t steps = 0;
};

// What find_quantiles() does, with functions in place of its two collectives.
template <class Propose, class Weigh>
Outcome search(const Division& division, Propose propose, Weigh weigh) {
  QuantileSearch state(division.weight, division.parts, division.slack);
  Outcome outcome;
  for (Gaps gaps = state.gaps(); !gaps.empty(); gaps = state.gaps()) {
    const Strings proposals = propose(gaps, outcome.steps++);
    outcome.probes += proposals.size();
    const Strings probes = QuantileSearch::probes_from(proposals);
    state.learn(probes, weigh(probes));
  }
  outcome.quantiles = state.quantiles();
  return outcome;
}

// Each rank has `each` samples of weight 100, which are key(rank, index).
template <class Key>
std::pair<Outcome, SortedSamples> search_ranks(std::size_t ranks, std::size_t each, Key key) {
  std::vector<SortedSamples> own;
  std::vector<Sample> all;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    std::vector<Sample> samples;
    for (std::size_t index = 0; index < each; ++index) samples.push_back({key(rank, index), 0, 100});
    all.insert(all.end(), samples.begin(), samples.end());
    own.emplace_back(std::move(samples));
  }
  const Division division = even_division(weight_of(all), ranks, ranks);
  // Weights add up, so all samples together weigh what the ranks' do one by one.
  SortedSamples together(std::move(all));
  const auto propose = [&](const Gaps& gaps, std::size_t step) {
    Strings proposals;
    for (std::size_t rank = 0; rank < ranks; ++rank)
      std::ranges::move(own[rank].propose(gaps, (step * ranks) + rank), std::back_inserter(proposals));
    return proposals;
  };
  Outcome outcome = search(division, propose, [&](const Strings& probes) { return together.weigh(probes); });
  return {std::move(outcome), std::move(together)};
}

// The largest part over the mean, given how much of `whole` lies below each bound.
double busiest(const std::vector<double>& below, double whole) {
  double largest = whole - below.back();
  for (std::size_t part = 0; part < below.size(); ++part)
    largest = std::max(largest, below[part] - (part == 0 ? 0 : below[part - 1]));
  return largest * static_cast<double>(below.size() + 1) / whole;
}

template <class Key>
void expect_even_samples(std::size_t ranks, Key key) {
  constexpr std::size_t kEach = 32;
  const auto [outcome, together] = search_ranks(ranks, kEach, key);
  const Strings bounds = bounds_at(outcome.quantiles);
  ASSERT_EQ(bounds.size(), ranks - 1);
  const std::vector<std::uint64_t> weights = together.weigh(bounds);
  std::vector<double> below;
  for (std::size_t index = 0; index < weights.size(); index += 2)
    below.push_back(static_cast<double>(weights[index]));
  EXPECT_LE(busiest(below, static_cast<double>(ranks * kEach * 100)), 1.05);
  EXPECT_LE(outcome.probes, 16 * ranks);
  EXPECT_LE(outcome.steps, 16U);
}

TEST(Splitters, DivideTheSamplesOfManyRanksEvenly) {
  expect_even_samples(kManyRanks, [](std::size_t rank, std::size_t index) {
    return text_of(scramble((rank << 32) + index));
  });
}

TEST(Splitters, DivideSortedInputEvenly) {
  expect_even_samples(1024,
                      [](std::size_t rank, std::size_t index) { return text_of((rank << 32) + index); });
}

// The keys are uniform, so a bound's value tells the true share below it, and the error of sampling counts
// too. As many samples as the ranks take would not fit here as strings, and are held as sorted numbers.
TEST(Splitters, GiveNoRankOfManyATenthMoreThanTheMean) {
  Memory memory(kGiB);
  const PagePool pool(memory, "", kManyRanks);
  std::vector<std::uint32_t> samples(kManyRanks * samples_per_rank(kManyRanks, pool));
  // The steps between sorted uniform draws are exponential.
  double key = 0;
  std::uint64_t random = 0;
  for (std::uint32_t& sample : samples) {
    key -= 100 * std::log(static_cast<double>(scramble(++random) | 1) * 0x1p-64);
    sample = static_cast<std::uint32_t>(key);
  }
  ASSERT_LT(key, 0x1p32);
  const auto below = [&](std::uint64_t number) {
    return static_cast<std::uint64_t>(std::ranges::lower_bound(samples, number) - samples.begin());
  };
  const auto propose = [&](const Gaps& gaps, std::size_t /*step*/) {
    Strings proposals;
    for (const QuantileSearch::Gap& gap : gaps) {
      const std::uint64_t first = below(number_of(gap.after) + 1);
      const std::uint64_t count = (gap.before ? below(number_of(*gap.before)) : samples.size()) - first;
      for (auto left = std::lround(gap.probes_per_weight * static_cast<double>(count)); left > 0; --left)
        proposals.push_back(text_of(samples[first + scale_hash(scramble(++random), count)]));
    }
    return proposals;
  };
  const auto weigh = [&](const Strings& probes) {
    std::vector<std::uint64_t> weights;
    for (const std::string& probe : probes)
      weights.insert(weights.end(),
                     {below(number_of(probe)), probe.empty() ? 0 : below(number_of(probe) + 1)});
    return weights;
  };
  const std::size_t buckets = sort_buckets(kManyRanks, pool, kManyRanks * 64 * kMiB);
  const Outcome outcome = search(even_division(samples.size(), buckets, kManyRanks), propose, weigh);

  std::vector<double> bounds;
  for (const std::string& bound : bounds_at(outcome.quantiles))
    bounds.push_back(static_cast<double>(number_of(bound)));
  ASSERT_EQ(bounds.size(), kManyRanks - 1);
  RecordProperty("busiest", std::to_string(busiest(bounds, key)));
  RecordProperty("probes", std::to_string(outcome.probes));
  RecordProperty("steps", std::to_string(outcome.steps));
  EXPECT_LE(busiest(bounds, key), 1.1);
  EXPECT_LE(outcome.probes, 16 * kManyRanks);
}

TEST(Splitters, GiveAStringThatFillsSeveralPartsABucketToItself) {
  for (const std::string heavy : {"", "m"}) {
    const auto key = [&](std::size_t rank, std::size_t index) {
      return index % 2 == 0 ? heavy : text_of(scramble((rank << 32) + index));
    };
    const Splitters splitters(bounds_at(search_ranks(16, 64, key).first.quantiles));
    const std::string padded = heavy + std::string(kPadding, '\0');
    EXPECT_TRUE(splitters.is_uniform(splitters.bucket_of({padded.data(), heavy.size()})));
    EXPECT_GE(splitters.buckets(), 9U);
  }
}

TEST(Splitters, FindTheBucketsOfABatchOfAnySize) {
  std::mt19937_64 random(1);
  const auto random_text = [&] {
    std::string text(random() % 24, 'a');
    for (char& byte : text) byte = random() % 8 == 0 ? '\xFF' : '\0';
    return text;
  };
  for (std::size_t count = 0; count <= Splitters::kBatch; ++count) {
    std::set<std::string> bounds;
    while (bounds.size() < count / 2) bounds.insert(random_text() + '\0');
    Strings padded(count);
    std::vector<Record> records;
    std::vector<std::size_t> expected;
    for (std::string& text : padded) {
      const std::string key = random_text();
      text = key + std::string(kPadding, 'p');
      records.push_back({{text.data(), key.size()}, {}});
      expected.push_back(static_cast<std::size_t>(std::distance(bounds.begin(), bounds.upper_bound(key))));
    }
    std::vector<std::size_t> found(count);
    Splitters(Strings(bounds.begin(), bounds.end())).buckets_of(records, Compared::kKey, found.data());
    EXPECT_EQ(found, expected);
  }
}

TEST(Splitters, AreFewForLittleData) {
  Memory memory(kGiB);
  const PagePool pool(memory, "", kManyRanks);
  EXPECT_EQ(sort_buckets(kManyRanks, pool, 0), 1U);
  EXPECT_EQ(sort_buckets(kManyRanks, pool, 100 * kKiB), 1U);
  EXPECT_EQ(sort_buckets(kManyRanks, pool, 100 * kMiB), 100U);
  EXPECT_EQ(sort_buckets(128, pool, kMiB), 16U);
  EXPECT_EQ(sort_buckets(128, pool, 16 * kMiB), 128U);
}

}  // namespace
}  // namespace rankfold
