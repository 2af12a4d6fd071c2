// MinHash against exact similarities, on every instruction set.
#include "rankfold/sketch/minhash.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <vector>

#include "rankfold/base/error.h"
#include "rankfold/sketch/minhash_ngrams.h"
#include "rankfold/sketch/packing.h"
#include "rankfold/sketching/near_signatures.h"

namespace rankfold {
namespace {

using Hashes = std::vector<std::uint64_t>;

MinHash minhash_of(std::uint64_t first, std::uint64_t count) {
  Hashes hashes;
  for (std::uint64_t key = first; key < first + count; ++key) hashes.push_back(scramble(scramble(key)));
  MinHash sketch;
  sketch.add_hashes(hashes);
  return sketch;
}

std::string digest_of(const MinHash& sketch) {
  std::string digest(MinHash::kSlots, '\0');
  sketch.write_digest(digest.data());
  return digest;
}

Hashes ngrams_of(std::string_view text, std::uint64_t words) {
  Hashes all;
  NgramHasher(words).hash(text, [&](auto hashes) { all.insert(all.end(), hashes.begin(), hashes.end()); });
  return all;
}

TEST(MinHash, IsUnbiasedAndItsBoundsHoldAtEverySize) {
  constexpr std::uint64_t kTrials = 300;
  for (const std::uint64_t tenth : {1U, 10U, 40U, 300U}) {
    for (const std::uint64_t shared : {2U, 6U, 8U}) {
      const double truth = static_cast<double>(shared) / 10;
      const std::uint64_t own = (10 - shared) / 2 * tenth;
      double errors = 0;
      double squares = 0;
      std::uint64_t held = 0;
      for (std::uint64_t trial = 0; trial < kTrials; ++trial) {
        const std::uint64_t size = own + (shared * tenth);
        const Similarity found =
            minhash_of(trial << 20, size).similarity(minhash_of((trial << 20) + own, size));
        errors += found.value - truth;
        squares += (found.value - truth) * (found.value - truth);
        held += found.low <= truth && truth <= found.high ? 1 : 0;
      }
      SCOPED_TRACE(std::to_string(shared * tenth) + " of " + std::to_string(10 * tenth));
      EXPECT_NEAR(errors / kTrials, 0, 0.006);
      EXPECT_LT(std::sqrt(squares / kTrials), 1.15 * std::sqrt(truth * (1 - truth) / MinHash::kSlots));
      EXPECT_GE(held, kTrials * 92 / 100);
    }
  }
}

TEST(MinHash, EqualDisjointAndEmptySets) {
  EXPECT_EQ(MinHash().similarity(MinHash()).value, 1);
  EXPECT_EQ(MinHash().similarity(minhash_of(0, 1)).value, 0);
  EXPECT_EQ(minhash_of(0, 50).similarity(minhash_of(0, 50)).high, 1);
  const Similarity none = minhash_of(0, 50).similarity(minhash_of(50, 50));
  EXPECT_EQ(none.low, 0);
  EXPECT_NEAR(none.high, 0.018, 0.001);
}

TEST(MinHash, DependsOnlyOnTheSet) {
  for (const int keys : {2, 100, 3000}) {
    MinHash forwards;
    std::array<MinHash, 2> parts;
    Hashes hashes;
    for (int key = 0; key < keys; ++key) {
      forwards.add(std::to_string(key));
      parts[key % 3 == 0 ? 0 : 1].add(std::to_string(keys - 1 - key));
      hashes.insert(hashes.end(), 2, hash_key(std::to_string(key)).first);
    }
    parts[0].merge(parts[1]);
    EXPECT_EQ(parts[0], forwards);
    MinHash at_once;
    at_once.add_hashes(hashes);
    at_once.add_hashes({});
    EXPECT_EQ(at_once, forwards);
  }
}

TEST(MinHash, SurvivesEncoding) {
  const MinHash sketch = minhash_of(0, 200);
  EXPECT_EQ(MinHash::decode(packing::encoded(sketch)), sketch);
  EXPECT_THROW(MinHash::decode("short"), Error);
}

// A billion short texts have many pairs of hashes that agree in one half.
TEST(MinHash, KeysDifferIfEitherHalfOfTheirHashesDoes) {
  for (int bit = 0; bit < 64; ++bit) {
    std::array<MinHash, 2> sketches;
    sketches[0].add_hashes(Hashes{scramble(1)});
    sketches[1].add_hashes(Hashes{scramble(1) ^ (std::uint64_t{3} << bit)});
    EXPECT_LT(MinHash::count_agreeing(digest_of(sketches[0]).data(), digest_of(sketches[1]).data()), 10U)
        << bit;
  }
}

// Checkpoints hold these bits, so a change to them needs a new label for the stage.
TEST(MinHash, HasTheSameBitsOnEveryInstructionSet) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    std::string text;
    std::string bits;
    std::string last = digest_of(MinHash());
    for (std::size_t words = 0; words < 3000; ++words) {
      text += std::string(words % 20, 'x') + std::to_string(words) + ' ';
      if (words > 40 && words % 97 != 0) continue;
      const MinHash sketch = NgramHasher(5).sketch(text);
      const std::string digest = digest_of(sketch);
      bits += packing::encoded(sketch) + digest +
              std::to_string(MinHash::count_agreeing(digest.data(), last.data()));
      last = digest;
    }
    EXPECT_EQ(hash_bytes(bits), 11627308483706889734U) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(NgramHasher, HashesEachNgramAsIfItStoodAlone) {
  std::vector<std::string> words;
  std::string text;
  for (std::size_t word = 0; word < 4200; ++word)
    text += words.emplace_back(std::string(word % 19, 'a') + std::to_string(word) + ' ');
  for (const std::size_t length : {1U, 5U, 256U}) {
    const Hashes hashes = ngrams_of(text, length);
    ASSERT_EQ(hashes.size(), words.size() - length + 1);
    EXPECT_EQ(std::set(hashes.begin(), hashes.end()).size(), hashes.size());
    for (const std::size_t start : {0U, 1U, 2046U, 2047U, 2048U, 2049U, 3944U}) {
      std::string ngram;
      for (std::size_t word = start; word < start + length; ++word) ngram += words[word];
      EXPECT_EQ(ngrams_of(ngram, length), Hashes{hashes[start]});
    }
  }
}

TEST(Banding, NearlyAlwaysPairsTextsATenthAboveTheThreshold) {
  for (int thousandths = 300; thousandths < 1000; ++thousandths) {
    const detail::Banding banding(thousandths / 1000.0);
    const double in_one_band = std::pow(std::min(1.0, (thousandths + 100) / 1000.0), banding.rows());
    EXPECT_LT(std::pow(1 - in_one_band, banding.bands()), 0.005) << thousandths;
    EXPECT_LE(banding.bands() * banding.rows(), MinHash::kSlots);
    EXPECT_GE(banding.rows(), 3U);
  }
}

}  // namespace
}  // namespace rankfold
