// The buckets of a join: each pair of matching records meets once, and a hot key does not fill one bucket.
#include "rankfold/shuffle/join/join_ranges.h"

#include <algorithm>
#include <map>

#include "../support/ranks.h"
#include "rankfold/base/hash.h"
#include "rankfold/record/codec.h"

namespace rankfold {
namespace {

struct JoinRow {
  std::string key;
  std::string padded;  // The key and the value.

  Record record() const {
    const std::string_view bytes(padded.data(), padded.size() - kPadding);
    return {bytes.substr(0, key.size()), bytes.substr(key.size())};
  }
};
using JoinRows = std::vector<JoinRow>;
constexpr std::uint64_t kRowWeight = 100;

// `hot` of the rows have one key. In Form::kKey, no key begins with another.
JoinRows rows_with(std::size_t hot, std::uint64_t seed) {
  std::vector<std::string> keys = awkward_strings(2000, seed);
  std::fill_n(keys.begin(), hot, "pppppppphot");
  JoinRows rows;
  for (const std::string& text : keys) {
    std::string key(encoded_bound(text), '\0');
    key.resize(static_cast<std::size_t>(encode<Form::kKey>(key.data(), text) - key.data()));
    rows.push_back({key, key + std::to_string(scramble(rows.size())) + std::string(kPadding, '\0')});
  }
  return rows;
}

std::vector<Sample> own_samples(const World& world, const JoinRows& rows) {
  std::vector<Sample> samples;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    if (is_own(world, index))
      samples.push_back(
          {std::string(framing::joined(rows[index].record())), rows[index].key.size(), kRowWeight});
  }
  return samples;
}

void check_ranges(std::size_t hot_on_left, std::size_t hot_on_right) {
  on_ranks(64 * kMiB, [&](Context& context) {
    World& world = context.world;
    const std::array sides{rows_with(hot_on_left, 1), rows_with(hot_on_right, 2)};
    const JoinRanges ranges(context, own_samples(world, sides[0]), own_samples(world, sides[1]));
    // For each key and side, how many records go to each span of buckets.
    using Span = std::pair<std::size_t, std::size_t>;
    std::map<std::string, std::array<std::map<Span, std::size_t>, 2>> spans;
    std::vector<std::size_t> loads(ranges.buckets());
    for (const Side side : {Side::kLeft, Side::kRight}) {
      for (const JoinRow& row : sides[static_cast<std::size_t>(side)]) {
        BucketSpan span{};
        ranges.buckets_of(std::array{row.record()}, side, &span);
        const auto [first, count] = span;
        ++spans[row.key][static_cast<std::size_t>(side)][{first, first + count}];
        for (std::size_t bucket = first; bucket < first + count; ++bucket) ++loads.at(bucket);
      }
    }
    std::size_t reached = 0;
    for (const auto& [key, by_side] : spans) {
      for (const auto& [left, left_count] : by_side[0]) {
        EXPECT_GE(left.first, reached) << "the buckets are not in the order of the keys";
        for (const auto& [right, right_count] : by_side[1])
          EXPECT_EQ(std::min(left.second, right.second), std::max(left.first, right.first) + 1);
      }
      if (!by_side[0].empty()) reached = by_side[0].rbegin()->first.second - 1;
    }
    // The lighter side of a hot key is copied to each of its buckets.
    const std::size_t share = 2 * sides[0].size() / ranges.buckets();
    EXPECT_GE(ranges.buckets(), 4 * world.ranks());
    EXPECT_LE(std::ranges::max(loads), (3 * share) + std::min(hot_on_left, hot_on_right));
    EXPECT_TRUE(world.all_gather(pack(loads)) == std::vector(world.ranks(), pack(loads)));
  });
}

TEST(JoinRanges, WithoutAHotKey) { check_ranges(0, 0); }
TEST(JoinRanges, WithAKeyThatIsHotOnTheLeft) { check_ranges(1500, 5); }
TEST(JoinRanges, WithAKeyThatIsHotOnTheRight) { check_ranges(5, 1500); }
TEST(JoinRanges, WithAKeyThatIsHotOnBothSides) {
  check_ranges(1500, 400);
  check_ranges(400, 1500);
}

}  // namespace
}  // namespace rankfold
