// The hash table of an aggregation, against a std::map, with each way of keeping a state.
#include "rankfold/shuffle/aggregate/key_table.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace rankfold {
namespace {

using Term = std::uint64_t;

// The states lie in the slot, apart from it, and on the heap.
struct Sum {
  using State = Term;
  static State start(Term term) { return term; }
  static void merge(State& state, const State& other) { state += other; }
};

struct SumsByRemainder {
  using State = std::array<Term, 9>;
  static State start(Term term) {
    State state{};
    state[term % state.size()] = term;
    return state;
  }
  static void merge(State& state, const State& other) {
    for (std::size_t i = 0; i < state.size(); ++i) state[i] += other[i];
  }
};

struct SortedLetters {
  using State = std::string;
  static State start(Term term) { return {static_cast<char>('a' + (term % 26))}; }
  static void merge(State& state, const State& other) { std::ranges::sort(state += other); }
};

template <class Kind>
struct RulesOf : Kind {
  static void add(typename Kind::State& state, Term term) { Kind::merge(state, Kind::start(term)); }
};

// Keys on both sides of the longest that fits a slot, which differ only in their length or last bytes.
std::string random_key(std::mt19937_64& random) {
  constexpr std::array<std::size_t, 8> kSizes{0, 1, 7, 12, 13, 14, 15, 200};
  std::string key(kSizes[random() % kSizes.size()], random() % 2 == 0 ? '\0' : '\xFF');
  return random() % 20 == 0 ? key : key + std::to_string(random() % 400);
}

enum class Way : std::uint8_t { kFold, kMerge, kPassThrough };

// Returns how often the table handed on a key that it had handed on before.
template <class Kind>
std::size_t check_table(std::size_t most_bytes, Way way) {
  using State = typename Kind::State;
  Memory memory(64 * kMiB);
  PagePool pool(memory, testing::TempDir(), 1);
  TypedFolder<State, Term, RulesOf<Kind>> folder({});
  KeyTable table(pool, folder, most_bytes);
  std::map<std::string, State> expected;
  std::map<std::string, State> found;
  const auto add = [](std::map<std::string, State>& states, std::string_view key, const State& state) {
    const auto [place, is_new] = states.emplace(key, state);
    if (!is_new) Kind::merge(place->second, state);
    return is_new;
  };
  std::size_t repeats = 0;
  const StateSink sink = [&](std::span<const Record> records, const std::uint64_t* /*hashes*/) {
    for (const Record& record : records)
      repeats += add(found, record.key, unpack<State>(record.value)) ? 0U : 1U;
  };

  std::mt19937_64 random(most_bytes);
  for (unsigned drains = 0, count = 0; count < 12000;) {
    std::vector<std::string> bytes(1 + (random() % table.batch_size()));
    std::vector<KeyedBytes> batch;
    for (std::string& own : bytes) {
      const std::string key = random_key(random);
      const Term term = random() % 100000;
      add(expected, key, Kind::start(term));
      own = std::string(SlotKey::kSizeField, '\0') + key +
            (way == Way::kMerge ? pack(Kind::start(term)) : pack(term)) + std::string(kPadding, '\0');
      batch.push_back(
          {SlotKey::unsettled(own.data(), key.size()), own.data() + SlotKey::kSizeField + key.size()});
      ++count;
    }
    if (!table.has_room() && table.can_grow()) table.grow([] {});
    if (!table.has_room()) {
      table.drain(sink);
      table.set_level(++drains);
    }
    if (way == Way::kFold) table.fold_inputs(batch);
    if (way == Way::kMerge) table.merge_states(batch);
    if (way == Way::kPassThrough) table.pass_through(batch, sink);
  }
  table.drain(sink);
  EXPECT_EQ(table.size(), 0U);
  EXPECT_TRUE(found == expected);
  return repeats;
}

template <class Kind>
void check_every_way() {
  for (const Way way : {Way::kFold, Way::kMerge}) {
    EXPECT_EQ(check_table<Kind>(32 * kMiB, way), 0U);
    EXPECT_GT(check_table<Kind>(64 * kKiB, way), 0U);
  }
  check_table<Kind>(32 * kMiB, Way::kPassThrough);
}

TEST(KeyTable, FoldsSmallStates) { check_every_way<Sum>(); }
TEST(KeyTable, FoldsLargeStates) { check_every_way<SumsByRemainder>(); }
TEST(KeyTable, FoldsStatesThatOwnMemory) { check_every_way<SortedLetters>(); }

// Each level places the keys anew, so that some runs of full slots wrap around the table's end.
TEST(KeyTable, FindsEveryKeyAfterGrowingInPlace) {
  Memory memory(64 * kMiB);
  PagePool pool(memory, testing::TempDir(), 1);
  TypedFolder<Term, Term, RulesOf<Sum>> folder({});
  const std::string one = pack(Term{1});
  const auto key_of = [](std::uint64_t number) { return SlotKey{number, std::uint64_t{9} << 56}; };
  for (unsigned level = 0; level < 50; ++level) {
    KeyTable table(pool, folder, 32 * kMiB);
    table.set_level(level);
    for (std::uint64_t count = 0; count < 30'000;) {
      if (!table.has_room()) {
        table.grow([] {});
        for (std::uint64_t number = 0; number < count; ++number)
          ASSERT_NE(table.find(key_of(number)), nullptr);
      }
      std::vector<KeyedBytes> batch(table.batch_size());
      for (KeyedBytes& keyed : batch) keyed = {key_of(count++), one.data()};
      table.fold_inputs(batch);
    }
  }
}

}  // namespace
}  // namespace rankfold
