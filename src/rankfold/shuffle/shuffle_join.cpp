// Both sides go into the same ranges of keys, where they are sorted and merged.
#include <algorithm>

#include "rankfold/shuffle/exchange.h"
#include "rankfold/shuffle/join.h"
#include "rankfold/shuffle/join_filter.h"
#include "rankfold/shuffle/join_ranges.h"
#include "rankfold/shuffle/splitters.h"

namespace rankfold {
namespace {

class ShuffleJoin final : public JoinStep::Strategy {
 public:
  explicit ShuffleJoin(JoinStep::Sides& sides) : sides_(sides), context_(sides.context) {}

  void close_left() override {
    // A right record without a match never matters; a left one does in some joins.
    const std::optional<JoinFilter> right_filter = JoinFilter::build(context_, sides_.left, sides_.right);
    const std::optional<JoinFilter> left_filter =
        keeps_unmatched(sides_.kind) ? std::nullopt : JoinFilter::build(context_, sides_.right, sides_.left);
    const Splitters splitters = agree_on_ranges(
        left_filter ? left_filter->passing(sides_.left.samples()) : sides_.left.samples(),
        right_filter ? right_filter->passing(sides_.right.samples()) : sides_.right.samples());
    distribute(Side::kRight, splitters, right_filter, rights_);
    distribute(Side::kLeft, splitters, left_filter, lefts_);
    sides_.report(left_filter || right_filter ? "shuffled both sides, the larger through a Bloom filter"
                                              : "shuffled both sides",
                  dropped_bytes_);
  }

  void produce(Outlet& outlet) override {
    Matches matches(sides_.kind, outlet);
    MergeMatcher matcher(context_, matches);
    SortedCursor lefts(context_.world, context_.pool);
    for (const std::size_t number : lefts_->own_buckets()) {
      const JoinBucket& bucket = buckets_[number];
      const double fraction = static_cast<double>(number) / static_cast<double>(buckets_.size());
      lefts.start(lefts_->take(number));
      matcher.start(rights_->take(number));
      if (!bucket.slices_right()) {
        outlet.begin_segment({bucket.segment}, fraction);
        for (; !lefts.at_end(); lefts.advance()) {
          if (!matcher.match(lefts.record())) matches.add_unmatched(lefts.record());
          if (lefts.is_last_of_batch()) matches.flush();
        }
        outlet.end_segment();
        continue;
      }
      // Each left record meets every slice in turn, so each meeting is a part. An empty part ends them.
      const std::size_t slice = number - bucket.first;
      std::uint64_t part = slice;
      for (; !lefts.at_end(); lefts.advance(), part += bucket.count) {
        outlet.begin_segment({bucket.segment, part, false}, fraction);
        matcher.match(lefts.record());
        matches.flush();
        outlet.end_segment();
      }
      if (slice != 0) continue;
      outlet.begin_segment({bucket.segment, part, true}, fraction);
      outlet.end_segment();
    }
    rights_->finish();
    lefts_->finish();
  }

 private:
  Splitters agree_on_ranges(const std::vector<Sample>& left, const std::vector<Sample>& right) {
    World& world = context_.world;
    const std::uint64_t left_bytes = total_weight(world, left);
    // Buckets are uneven here, so each rank takes several.
    const std::size_t count =
        std::max(sort_buckets(world, context_.pool, left_bytes + total_weight(world, right)),
                 std::min(16 * world.ranks(), Exchange::most_buckets(context_.pool)));
    std::vector<Sample> all_left = gather_samples(world, left);
    std::string packed = pack(choose_join_ranges(std::move(all_left), gather_samples(world, right), count));
    world.broadcast(packed);
    JoinRanges ranges = unpack<JoinRanges>(packed);
    buckets_ = std::move(ranges.buckets);
    return Splitters(std::move(ranges.bounds));
  }

  void distribute(Side side, const Splitters& splitters, const std::optional<JoinFilter>& filter,
                  std::optional<Exchange>& into) {
    Exchange& exchange =
        into.emplace(context_.world, context_.pool, buckets_.size(), Exchange::Scope::kAllRanks);
    const std::unique_ptr<Spool> pages = (side == Side::kLeft ? sides_.left : sides_.right).take_pages();
    while (!pages->empty()) {
      exchange.add_all(pages->pop().bytes(), [&](const Record& record) {
        if (filter && !filter->may_match(record.key)) {
          dropped_bytes_ += framing::framed_bound(record);
          return Exchange::kNoBucket;
        }
        const std::size_t number = splitters.bucket_of(framing::joined(record));
        const JoinBucket& bucket = buckets_[number];
        if (bucket.count == 1 || bucket.sliced == side) return number;
        for (std::size_t slice = 1; slice < bucket.count; ++slice) exchange.add(bucket.first + slice, record);
        return bucket.first;
      });
      context_.world.poll();
    }
    exchange.close();
  }

  JoinStep::Sides& sides_;
  Context& context_;
  std::vector<JoinBucket> buckets_;
  std::optional<Exchange> lefts_;
  std::optional<Exchange> rights_;
  std::uint64_t dropped_bytes_ = 0;
};

}  // namespace

std::unique_ptr<JoinStep::Strategy> shuffle_join(JoinStep::Sides& sides) {
  return std::make_unique<ShuffleJoin>(sides);
}

}  // namespace rankfold
