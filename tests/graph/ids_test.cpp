#include <gtest/gtest.h>

#include <random>
#include <set>
#include <string>
#include <vector>

#include "rankfold/graph/build/id_table.h"
#include "rankfold/graph/build/ranked_bits.h"
#include "rankfold/text/integer_ids.h"

namespace rankfold {
namespace {

TEST(IntegerIds, AreThoseThatPrintBackTheSame) {
  std::mt19937 random(1);
  constexpr std::string_view kBytes = "00112345678999/:+- a\xb0\xff";
  for (int round = 0; round < 20000; ++round) {
    std::string padded(24, ' ');
    for (char& byte : padded) byte = kBytes[random() % (round % 2 == 0 ? 14 : kBytes.size())];
    const std::string id = padded.substr(0, random() % 13);
    const std::uint64_t value = std::strtoull(id.c_str(), nullptr, 10);
    const std::uint64_t expected = id.size() <= 10 && std::to_string(value) == id ? value : kNotSmallInteger;
    ASSERT_EQ(small_integer(id), expected) << id;
    ASSERT_EQ(small_integer_padded(padded.data(), id.size()), expected) << id;
  }
}

TEST(RankedBits, NumbersItsMembersInOrder) {
  std::mt19937 random(2);
  std::set<std::uint32_t> chosen{0, 63, 64, 9999};
  for (int i = 0; i < 400; ++i)
    chosen.insert(static_cast<std::uint32_t>(random() % (i % 8 == 0 ? 10000 : 300)));
  const std::vector<std::uint32_t> members(chosen.begin(), chosen.end());
  std::vector<RankedBits::Word> words(RankedBits::bytes_for(10000) / sizeof(RankedBits::Word));
  const RankedBits bits(words);
  for (const std::uint32_t member : members) bits.insert(member);
  bits.number_members();

  ASSERT_EQ(bits.size(), members.size());
  std::vector<std::uint64_t> ranks(members.size());
  bits.rank(members, ranks.data());
  for (std::size_t i = 0; i < members.size(); ++i) {
    EXPECT_EQ(ranks[i], i);
    EXPECT_EQ(bits.rank(members[i]), i);
    EXPECT_EQ(bits.select(i), members[i]);
  }
  std::vector<std::uint64_t> listed;
  bits.for_each({5, members.size()}, [&](std::uint64_t member) { listed.push_back(member); });
  EXPECT_EQ(listed, std::vector<std::uint64_t>(members.begin() + 5, members.end()));
}

// Among this many ids, some share all 32 bits of their hash.
TEST(IdTable, GivesEachIdOneCode) {
  constexpr std::uint32_t kIds = 300000;
  Memory memory(kGiB);
  IdTable table(memory);
  for (std::uint32_t i = 0; i < kIds; ++i) {
    const std::string fresh = "page" + std::to_string(i);
    const std::string old = "page" + std::to_string(i / 2);
    std::array<std::uint32_t, 2> codes{};
    table.find_or_add(std::array<std::string_view, 2>{fresh, old}, codes);
    ASSERT_EQ(codes, (std::array{i, i / 2}));
  }
  std::uint32_t next = 0;
  table.for_each([&](std::string_view id) { ASSERT_EQ(id, "page" + std::to_string(next++)); });
  EXPECT_EQ(next, kIds);
}

}  // namespace
}  // namespace rankfold
