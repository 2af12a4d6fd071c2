// Both sides go into the same ranges of keys, where they are sorted and merged.
#include <array>
#include <optional>

#include "rankfold/shuffle/exchange.h"
#include "rankfold/shuffle/join/join.h"
#include "rankfold/shuffle/join/join_filter.h"
#include "rankfold/shuffle/join/join_ranges.h"
#include "rankfold/shuffle/sort/rounds.h"

namespace rankfold {
namespace {

// One side on its way to the buckets.
struct Flow {
  Flow(Context& context, RecordStore& store, std::optional<JoinFilter> key_filter, Side which)
      : side(which),
        filter(std::move(key_filter)),
        source(context, store, filter ? filter->passing(store.samples()) : store.samples(),
               side == Side::kLeft ? Compared::kWholeRecord : Compared::kKey) {}

  Side side;
  std::optional<JoinFilter> filter;
  RoundSource source;
  std::optional<Exchange> exchange;
};

class ShuffleJoin final : public JoinStep::Strategy {
 public:
  explicit ShuffleJoin(JoinStep::Sides& sides) : sides_(sides), context_(sides.context) { carried_.reset(); }

  void close_left() override {
    std::optional<JoinFilter> right_filter =
        is_outer() ? std::nullopt : JoinFilter::build(context_, sides_.left, sides_.right);
    std::optional<JoinFilter> left_filter =
        keeps_unmatched(sides_.kind) ? std::nullopt : JoinFilter::build(context_, sides_.right, sides_.left);
    strategy_ = left_filter || right_filter ? "shuffled both sides, the larger through a Bloom filter"
                                            : "shuffled both sides";
    lefts_.emplace(context_, sides_.left, std::move(left_filter), Side::kLeft);
    rights_.emplace(context_, sides_.right, std::move(right_filter), Side::kRight);
    rounds_.emplace(context_, std::initializer_list<RoundSource*>{&lefts_->source, &rights_->source});
    send_round();
  }

  void produce(Outlet& outlet) override {
    for (join_round(outlet); !rounds_->is_last(); join_round(outlet)) {
      rounds_->advance();
      send_round();
    }
  }

 private:
  bool is_outer() const { return sides_.kind == JoinKind::kOuter; }

  void send_round() {
    const RangeEnd end = rounds_->end();
    ranges_.emplace(context_, lefts_->source.take_samples(end), rights_->source.take_samples(end));
    distribute(*rights_, end);
    distribute(*lefts_, end);
    if (!rounds_->is_last()) return;
    lefts_->filter.reset();
    rights_->filter.reset();
    sides_.report(strategy_, dropped_bytes_);
  }

  void distribute(Flow& flow, const RangeEnd& end) {
    Exchange& exchange =
        flow.exchange.emplace(context_.world, context_.pool, ranges_->buckets(), Exchange::Scope::kAllRanks);
    const auto send = [&](std::string_view records) {
      exchange.add_batches(records, [&](std::span<const Record> batch, std::size_t* buckets) {
        route(flow, end, batch, buckets);
      });
    };
    if (flow.side == Side::kRight) {
      for (const std::unique_ptr<Spool> pages = carried_.take_pages(); !pages->empty();)
        send(pages->pop().bytes());
    }
    flow.source.take_records(end, send);
    exchange.close();
  }

  // Sets each record's bucket, and adds its copies to any further ones.
  void route(Flow& flow, const RangeEnd& end, std::span<const Record> batch, std::size_t* buckets) {
    std::array<std::size_t*, Exchange::kBatch> places;  // NOLINT(*-member-init)
    std::size_t count = 0;
    for (const Record& record : batch) {
      if (flow.filter && !flow.filter->may_match(record.key)) {
        dropped_bytes_ += framing::framed_bound(record);
        *buckets++ = Exchange::kNoBucket;
        continue;
      }
      if (flow.side == Side::kRight && end && end->starts_with(record.key)) carried_.add_encoded(record);
      passed_[count] = record;
      places[count++] = buckets++;
    }
    std::array<BucketSpan, Exchange::kBatch> spans;  // NOLINT(*-member-init)
    ranges_->buckets_of(std::span(passed_).first(count), flow.side, spans.data());
    for (std::size_t i = 0; i < count; ++i) {
      *places[i] = spans[i].first;
      for (std::size_t copy = 1; copy < spans[i].count; ++copy)
        flow.exchange->add(spans[i].first + copy, passed_[i]);
    }
  }

  void join_round(Outlet& outlet) {
    Matches matches(sides_.kind, outlet);
    MergeMatcher matcher(context_, matches);
    SortedCursor lefts(context_.world, context_.pool);
    const std::vector<std::uint64_t> segments = number_segments();
    for (const std::size_t bucket : lefts_->exchange->own_buckets()) {
      const BucketSpan slices = ranges_->right_slices(bucket);
      const std::uint64_t segment = segments[bucket];
      const double fraction = rounds_->fraction_before(bucket, ranges_->buckets());
      lefts.start(lefts_->exchange->take(bucket));
      matcher.start(rights_->exchange->take(bucket));
      if (is_outer()) matcher.owns_unmatched = owner_of_unmatched(bucket);
      if (slices.count == 1) {
        outlet.begin_segment({segment}, fraction);
        for (; !lefts.at_end(); lefts.advance()) {
          if (!matcher.match(lefts.record())) matches.add_unmatched(lefts.record());
          if (lefts.is_last_of_batch()) matches.flush();
        }
        matcher.finish();
        outlet.end_segment();
        continue;
      }
      // Each left record meets every slice in turn, so each meeting is a part. An empty part ends them.
      const std::size_t slice = bucket - slices.first;
      std::uint64_t part = slice;
      if (is_outer() && lefts.at_end()) {
        outlet.begin_segment({segment, std::exchange(part, part + slices.count), false}, fraction);
        matcher.finish();
        outlet.end_segment();
      }
      for (; !lefts.at_end(); lefts.advance(), part += slices.count) {
        outlet.begin_segment({segment, part, false}, fraction);
        matcher.match(lefts.record());
        matches.flush();
        outlet.end_segment();
      }
      if (slice != 0) continue;
      outlet.begin_segment({segment, part, true}, fraction);
      outlet.end_segment();
    }
    for (Flow* flow : {&*rights_, &*lefts_}) {
      flow->exchange->finish();
      flow->exchange.reset();
    }
  }

  // The right records of a key are copied to each bucket and round that may have left ones. Only the last of
  // these gives them out as unmatched, and only if no earlier one has a left record. Its start tells that: no
  // left record comes before the key and a zero byte, and a later bound within the key is made from one.
  std::function<bool(std::string_view)> owner_of_unmatched(std::size_t bucket) const {
    const bool is_sliced = ranges_->right_slices(bucket).count > 1;
    std::string_view start;
    std::string_view next;
    if (!is_sliced) start = bucket == 0 ? rounds_->start() : ranges_->start_of(bucket);
    if (!is_sliced && bucket + 1 < ranges_->buckets()) next = ranges_->start_of(bucket + 1);
    return [start, next, end = rounds_->end().value_or("")](std::string_view key) {
      const bool follows_lefts =
          start.starts_with(key) && start.substr(key.size()) > std::string_view("\0", 1);
      return !follows_lefts && !next.starts_with(key) && !end.starts_with(key);
    };
  }

  // The segment of each bucket of the round. Slices of the right side share one, as their results interleave.
  std::vector<std::uint64_t> number_segments() {
    std::vector<std::uint64_t> segments;
    for (std::size_t bucket = 0; bucket < ranges_->buckets(); ++bucket) {
      if (ranges_->right_slices(bucket).first == bucket) ++segments_;
      segments.push_back(segments_ - 1);
    }
    return segments;
  }

  JoinStep::Sides& sides_;
  Context& context_;
  std::string strategy_;
  std::optional<Flow> lefts_;
  std::optional<Flow> rights_;
  std::optional<Rounds> rounds_;
  std::optional<JoinRanges> ranges_;
  // A round may end among the left records of a key. The next one then needs that key's right records again.
  RecordStore carried_{context_.pool};
  std::array<Record, Exchange::kBatch> passed_{};  // Those of a batch that its filter lets through.
  std::uint64_t segments_ = 0;
  std::uint64_t dropped_bytes_ = 0;
};

}  // namespace

std::unique_ptr<JoinStep::Strategy> shuffle_join(JoinStep::Sides& sides) {
  return std::make_unique<ShuffleJoin>(sides);
}

}  // namespace rankfold
