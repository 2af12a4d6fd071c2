// The sorter and the splitters, against std::sort and a binary search.
#include "rankfold/shuffle/sort/sort.h"

#include <algorithm>
#include <map>

#include "../support/ranks.h"

namespace rankfold {
namespace {

using Texts = std::vector<std::string>;

TEST(SortedReader, SortsWhetherOrNotTheRecordsFit) {
  for (const std::uint64_t memory : {64 * kKiB, 64 * kMiB}) {
    on_ranks(memory, [](Context& context) {
      Texts texts = awkward_strings(5000, static_cast<std::uint64_t>(context.world.rank()));
      texts.insert(texts.end(), 3000, "more than the budget of one and the same record");
      RecordStore store(context.pool);
      store.reset();
      for (const std::string_view text : texts)
        store.add_encoded({text.substr(0, 3), text.substr(std::min(3UL, text.size()))});
      Texts sorted;
      SortedCursor cursor(context.world, context.pool);
      for (cursor.start(store.take_pages()); !cursor.at_end(); cursor.advance())
        sorted.emplace_back(framing::joined(cursor.record()));
      std::ranges::sort(texts);
      EXPECT_TRUE(sorted == texts);
    });
  }
}

// Keeps the keys and numbers that a sort gives out, by segment.
class SegmentKeeper final : public Step {
 public:
  using Row = std::pair<std::string, std::uint64_t>;

  explicit SegmentKeeper(Context& context) : Step(context, "keep") {
    add_input({std::make_shared<Step>(context, "sort"), std::make_unique<Decoding>(*this), ""});
  }
  void begin_segment(std::size_t /*input*/, Segment segment) override {
    segments_.push_back({{segment.index, segment.part}, {}});
  }

  // Collective.
  std::vector<Row> all_rows() const {
    Segments all;
    for (const std::string& bytes : context().world.all_gather(pack(segments_)))
      std::ranges::move(unpack<Segments>(bytes), std::back_inserter(all));
    std::ranges::sort(all, {}, &Segments::value_type::first);
    std::vector<Row> rows;
    for (const auto& segment : all) rows.insert(rows.end(), segment.second.begin(), segment.second.end());
    return rows;
  }

 private:
  using Segments = std::vector<std::pair<std::pair<std::uint64_t, std::uint64_t>, std::vector<Row>>>;
  struct Decoding final : Feeder {
    explicit Decoding(SegmentKeeper& step) : keeper(step) {}
    void consume(const void* items, std::size_t count) override {
      for (const Record& record : std::span(static_cast<const Record*>(items), count)) {
        Decoder key(record.key);
        Decoder value(record.value);
        keeper.segments_.back().second.emplace_back(decode<Form::kKey, std::string>(key),
                                                    RecordStore::decode_fields<std::uint64_t>(value, true));
      }
    }
    void end_segment() override {}
    SegmentKeeper& keeper;
  };

  Segments segments_;
};

void expect_stable_sort(Context& context, const Texts& keys, std::uint64_t limit) {
  constexpr std::size_t kSegment = 100;
  SortStep sort(context, "sort", limit);
  sort.add_input({std::make_shared<Step>(context, "ordered input"), nullptr, ""});
  sort.open(0);
  std::vector<SegmentKeeper::Row> expected;
  for (std::uint64_t index = 0; index < keys.size(); ++index) {
    // The numbers fall, so that ties in input order are not in the order of their fields.
    expected.emplace_back(keys[index], keys.size() - index);
    if (!is_own(context.world, index / kSegment)) continue;
    if (index % kSegment == 0) sort.begin_segment(0, {index / kSegment});
    sort.store().add(keys[index], expected.back().second);
  }
  sort.close(0);
  SegmentKeeper keeper(context);
  Outlet outlet(context, {{&keeper, 0}});
  sort.produce(outlet);
  std::ranges::stable_sort(expected, {}, &SegmentKeeper::Row::first);
  expected.resize(std::min(limit, expected.size()));
  EXPECT_TRUE(keeper.all_rows() == expected) << keys.size() << " keys, limit " << limit;
}

TEST(SortStep, IsAStableSortAtAnyBudget) {
  for (const std::uint64_t memory : {64 * kKiB, 64 * kMiB}) {
    on_ranks(memory, [&](Context& context) {
      Texts keys = awkward_strings(9000, 1);
      expect_stable_sort(context, keys, kAll);
      EXPECT_EQ(context.world.any(context.pool.spilled_bytes() > 0), memory < kMiB);
      expect_stable_sort(context, keys, 777);
      std::ranges::sort(keys, std::greater());
      expect_stable_sort(context, keys, kAll);
      for (const std::size_t count : {0U, 1U, 3000U}) expect_stable_sort(context, Texts(count, "same"), kAll);
    });
  }
}

TEST(Splitters, FindTheBucketThatABinarySearchDoes) {
  for (const std::string shared : {"", "a beginning that all the bounds share"}) {
    for (const std::size_t count : {0U, 1U, 2U, 7U, 8U, 300U}) {
      Texts bounds = awkward_strings(count, count);
      for (std::string& bound : bounds) bound.insert(0, shared);
      std::ranges::sort(bounds);
      bounds.erase(std::unique(bounds.begin(), bounds.end()), bounds.end());
      const Splitters splitters(bounds);
      Texts texts = bounds;
      for (const std::string& text : awkward_strings(300, 4))
        texts.insert(texts.end(), {text, shared + text});
      texts.push_back(shared + std::string(40, '\xFF'));
      for (const std::string& text : texts) {
        const std::string padded = text + std::string(kPadding, 'x');
        EXPECT_EQ(splitters.bucket_of({padded.data(), text.size()}),
                  static_cast<std::size_t>(std::ranges::upper_bound(bounds, text) - bounds.begin()));
      }
    }
  }
}

// The first rank has half of the samples, and all have different stretches of them.
TEST(Splitters, AreAgreedAtTheQuantilesOfAllRanks) {
  on_ranks(kMiB, [](Context& context) {
    World& world = context.world;
    std::mt19937_64 random(5);
    std::vector<Sample> all;
    for (const std::string& text : awkward_strings(4000, 5)) all.push_back({text, 0, 1 + (random() % 200)});
    std::ranges::sort(all, {}, &Sample::bytes);
    std::vector<Sample> own;
    for (std::size_t index = 0; index < all.size(); ++index) {
      if (is_own(world, index < 2000 ? 0 : index / 250)) own.push_back(all[index]);
    }
    const Division division{weight_of(all), 21, 0.05};
    const std::vector<Quantile> quantiles = find_quantiles(world, context.memory, own, division);
    EXPECT_EQ(quantiles.size(), division.parts - 1);
    for (std::size_t index = 0; index < quantiles.size(); ++index) {
      std::uint64_t below = 0;
      std::uint64_t equal = 0;
      for (const Sample& sample : all) {
        below += sample.bytes < quantiles[index].bytes ? sample.weight : 0;
        equal += sample.bytes == quantiles[index].bytes ? sample.weight : 0;
      }
      const double part = static_cast<double>(division.weight) / static_cast<double>(division.parts);
      EXPECT_EQ(quantiles[index].weight, equal);
      EXPECT_LE(static_cast<double>(below), part * static_cast<double>(index + 1));
      EXPECT_GE(static_cast<double>(below + equal + 1),
                part * (static_cast<double>(index + 1) - division.slack));
    }
    const std::string bounds = pack(bounds_at(quantiles));
    EXPECT_TRUE(world.all_gather(bounds) == Texts(world.ranks(), bounds));
  });
}

}  // namespace
}  // namespace rankfold
