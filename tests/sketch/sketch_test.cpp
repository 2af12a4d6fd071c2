// The three sketches against exact answers on seeded keys.
#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "rankfold/base/error.h"
#include "rankfold/jobs/generate/random.h"
#include "rankfold/sketch/bloom.h"
#include "rankfold/sketch/datasketches.h"
#include "rankfold/sketch/heavy_hitters.h"
#include "rankfold/sketch/hyperloglog.h"
#include "rankfold/sketch/packing.h"

namespace rankfold {
namespace {

using packing::encoded;
using synthetic::Random;

HyperLogLog sketch_of(int bits, int first, int last, const std::string& prefix = "") {
  HyperLogLog sketch(bits);
  for (int key = first; key <= last; ++key) sketch.add(prefix + std::to_string(key));
  return sketch;
}

// The sum is of the coupons that the DataSketches library makes of the same strings.
TEST(KeyHash, GivesTheCouponsOfDataSketches) {
  const std::string text = "the quick brown fox jumps over the lazy dog";
  std::uint64_t sum = 0;
  for (std::size_t size = 1; size <= text.size(); ++size)
    sum += HyperLogLog::coupon_of(hash_key(text.substr(0, size)));
  EXPECT_EQ(sum, 7710644417);
}

TEST(HyperLogLog, IsUnbiasedAndWithinItsBoundsOverTheWholeRange) {
  constexpr int kSeeds = 200;
  for (const int bits : {4, 7, 10}) {
    const double standard_error = 1.04 / std::sqrt(1 << bits);
    std::vector<HyperLogLog> sketches(kSeeds, HyperLogLog(bits));
    Random random(1, static_cast<std::uint64_t>(bits));
    for (std::uint64_t keys = 10, added = 0; keys < 20U << bits; added = keys, keys *= 2) {
      double errors = 0;
      double squares = 0;
      int covered = 0;
      for (HyperLogLog& sketch : sketches) {
        for (auto i = added; i < keys; ++i)
          sketch.add_coupon(HyperLogLog::coupon_of({random.next(), random.next()}));
        const Estimate estimate = sketch.estimate();
        const double error = static_cast<double>(estimate.value) / static_cast<double>(keys) - 1;
        errors += error;
        squares += error * error;
        covered += estimate.low <= keys && keys <= estimate.high ? 1 : 0;
      }
      SCOPED_TRACE(testing::Message() << bits << " bits, " << keys << " keys");
      const double rounding = 0.5 / static_cast<double>(keys);
      EXPECT_LT(std::abs(errors / kSeeds), 0.22 * standard_error + rounding);
      EXPECT_LT(std::sqrt(squares / kSeeds), 1.25 * standard_error);
      EXPECT_GE(covered, 0.89 * kSeeds);
      if (keys > 100) {
        EXPECT_LT(covered, kSeeds);
      }
    }
  }
}

TEST(HyperLogLog, HasNoBiasWhereTheTextbookChangesFormula) {
  std::map<int, double> errors{{13000, 0}, {30000, 0}, {42000, 0}, {60000, 0}};
  for (int set = 1; set <= 30; ++set) {
    HyperLogLog sketch(14);
    int added = 0;
    for (auto& [keys, error] : errors) {
      sketch.merge(sketch_of(14, std::exchange(added, keys) + 1, keys, "s" + std::to_string(set) + "-"));
      error += (static_cast<double>(sketch.estimate().value) / keys - 1) / 30;
    }
  }
  for (const auto& [keys, error] : errors) EXPECT_LT(std::abs(error), 0.005) << keys;
}

TEST(HyperLogLog, MergesToTheSameBytesInAnyOrder) {
  for (const int bits : {4, 14, 17, 21}) {
    const std::array parts{sketch_of(bits, 1, 3000), sketch_of(bits, 2001, 9000),
                           sketch_of(bits, 8001, 60000)};
    const std::string whole = encoded(sketch_of(bits, 1, 60000));
    std::array<std::size_t, 3> order{0, 1, 2};
    do {
      HyperLogLog merged(bits);
      for (const std::size_t part : order) merged.merge(parts[part]);
      ASSERT_TRUE(encoded(merged) == whole) << bits;
    } while (std::ranges::next_permutation(order).found);
  }
  EXPECT_THROW(HyperLogLog(12).merge(HyperLogLog(14)), Error);
}

TEST(HyperLogLog, StaysSmallAndExactForFewKeys) {
  const HyperLogLog sketch = sketch_of(21, 1, 10);
  EXPECT_EQ(sketch.estimate(), (Estimate{10, 10, 10}));
  EXPECT_EQ(sketch.heap_bytes(), 64);
  EXPECT_EQ(HyperLogLog().estimate(), (Estimate{0, 0, 0}));
}

TEST(HyperLogLog, SurvivesBothFormatsInEveryMode) {
  for (const int bits : {4, 5, 8, 12}) {
    for (const int keys : {0, 1, 3, 4, 7, 8, 24, 25, 384, 385, 5000}) {
      const std::string bytes = encoded(sketch_of(bits, 1, keys));
      const std::string theirs = to_datasketches(HyperLogLog::decode(bytes));
      ASSERT_EQ(encoded(from_datasketches(theirs)), bytes);
      EXPECT_THROW(from_datasketches(theirs.substr(0, theirs.size() - 1)), Error);
      EXPECT_THROW(from_datasketches(theirs + "x"), Error);
    }
  }
}

TEST(HyperLogLog, RefusesAChangedRegister) {
  std::string bytes = to_datasketches(sketch_of(8, 1, 5000));
  bytes[100] ^= 1;
  EXPECT_THROW(from_datasketches(bytes), Error);
}

TEST(CountMin, CountsPast32BitsAndRefusesToWrap) {
  CountMin sketch(64);
  sketch.add("a");
  for (int i = 0; i < 33; ++i) sketch.merge(sketch);
  EXPECT_EQ(CountMin::decode(encoded(sketch)).estimate("a").high, 8589934592);
  EXPECT_THROW(sketch.add("b", ~std::uint64_t{0} - 5), Error);
  EXPECT_THROW(sketch.merge(CountMin(65)), Error);
}

TEST(HeavyHitters, KeepsItsPromisesHoweverTheInputIsDivided) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed, 0);
    const std::uint64_t width = 50 + random.below(3000);
    std::vector<HeavyHitters> parts(1 + random.below(7), HeavyHitters(width, 5));
    CountMin plain(width);
    std::map<std::string, std::uint64_t> exact;
    for (int row = 0; row < 20000; ++row) {
      const std::string key = std::to_string(seed % 3 == 0 ? random.below(9000) : random.zipf(50000));
      const std::uint64_t weight = seed % 2 == 0 ? 1 : random.below(1000);
      parts[random.below(parts.size())].add(key, weight);
      plain.add(key, weight);
      exact[key] += weight;
    }
    HeavyHitters merged(width, 5);
    for (const HeavyHitters& part : parts) merged.merge(HeavyHitters::decode(encoded(part)));
    ASSERT_TRUE(encoded(merged.counts()) == encoded(plain));

    std::map<std::string, Estimate> listed;
    for (const auto& [key, count] : merged.top(exact.size())) listed[key] = count;
    for (const auto& [key, count] : exact) {
      const Estimate estimate = plain.estimate(key);
      ASSERT_TRUE(estimate.low <= count && count <= estimate.high) << seed << " " << key;
      ASSERT_TRUE(listed.contains(key) ? listed[key] == estimate : count <= merged.threshold())
          << seed << " " << key;
    }
    if (seed % 3 == 0) {
      EXPECT_TRUE(merged.is_too_small_for(5));
    }
  }
}

TEST(HeavyHitters, FindsAKeyThatLeadsInNoPart) {
  HeavyHitters merged(1 << 14, 1);
  for (int part = 0; part < 20; ++part) {
    HeavyHitters sketch(1 << 14, 1);
    sketch.add("steady", 30);
    for (int key = 0; key < 3000; ++key) sketch.add(std::to_string(part * 3000 + key), key < 100 ? 100 : 1);
    merged.merge(sketch);
  }
  EXPECT_EQ(merged.top(1)[0].key, "steady");
  EXPECT_FALSE(merged.is_too_small_for(1));
}

TEST(Bloom, MissesNoKeyAndErrsAsOftenAsAsked) {
  constexpr int kKeys = 50000;
  for (const double error : {0.3, 0.02, 0.002}) {
    BloomFilter filter(kKeys, error);
    BloomFilter half = filter;
    for (int key = 0; key < kKeys; ++key) (key % 2 == 0 ? filter : half).add(std::to_string(key));
    filter.merge(BloomFilter::decode(encoded(half)));
    for (int key = 0; key < kKeys; ++key) ASSERT_TRUE(filter.contains(std::to_string(key)));
    const auto queries = static_cast<int>(2000 / error);
    int wrong = 0;
    for (int key = kKeys; key < kKeys + queries; ++key) wrong += filter.contains(std::to_string(key)) ? 1 : 0;
    EXPECT_NEAR(wrong, 2000, 200) << error;
  }
  EXPECT_LT(BloomSizer(0.02).shape_for(kKeys).words * 8, 1.15 * kKeys);
  EXPECT_EQ(BloomSizer(0.02).shape_for(5).words, 1);
  EXPECT_THROW(BloomFilter(100, 0.02).merge(BloomFilter(1000, 0.02)), Error);
}

TEST(Bloom, UsesAllOfAFilterOf2To33Bits) {
  const BloomShape shape{std::uint64_t{1} << 27, 7};
  std::array<int, 4> quarters{};
  for (int key = 1; key <= 200000; ++key)
    ++quarters.at(shape.block_start(hash_key(std::to_string(key)).first) >> 25);
  for (const int keys : quarters) EXPECT_NEAR(keys, 50000, 1000);
}

}  // namespace
}  // namespace rankfold
