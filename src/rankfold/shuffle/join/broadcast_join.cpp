// Every rank has the whole right side. The left side stays where it is, unless the result is in key order.
#include <array>

#include "rankfold/shuffle/join/broadcast_side.h"
#include "rankfold/shuffle/join/join.h"
#include "rankfold/shuffle/sort/sort.h"

namespace rankfold {
namespace {

class BroadcastJoin final : public JoinStep::Strategy {
 public:
  explicit BroadcastJoin(JoinStep::Sides& sides) : sides_(sides), rights_(sides.context, sides.right) {}

  bool sorts_left() const override { return sides_.order == JoinOrder::kByKey; }

  void open_left() override {
    if (sides_.kind != JoinKind::kLeft)
      sides_.left.filter = [this](const Record& left) { return is_worth_keeping(left); };
  }

  void close_left() override {
    sides_.left.filter = nullptr;
    sides_.report("broadcast the right side", unsent_bytes_ + (sorts_left() ? 0 : sides_.left.bytes()));
    if (sorts_left()) buckets_.emplace(sides_.context, sides_.left, SortedBuckets::Ties::kMaySplit);
  }

  void match_stored(Outlet& outlet) override {
    Matches matches(sides_.kind, outlet);
    unsent_bytes_ += sides_.left.bytes();
    for (const std::unique_ptr<Spool> pages = sides_.left.take_pages(); !pages->empty();) {
      const Page page = pages->pop();
      match_all(page, matches);
      matches.flush();
    }
  }

  void produce(Outlet& outlet) override {
    if (!buckets_) {
      outlet.begin_segment({static_cast<std::uint64_t>(sides_.context.world.rank())}, 0);
      match_stored(outlet);
      outlet.end_segment();
      return;
    }
    Matches matches(sides_.kind, outlet);
    SortedReader reader(sides_.context.world, sides_.context.pool);
    buckets_->for_each(outlet, [&](std::size_t /*bucket*/, std::unique_ptr<Spool> records, bool is_uniform) {
      reader.start(std::move(records), is_uniform);
      for (std::span<const Record> batch = reader.next(); !batch.empty(); batch = reader.next()) {
        std::string_view rights;
        for (std::size_t i = 0; i < batch.size(); ++i) {
          if (i == 0 || batch[i].key != batch[i - 1].key) rights = rights_.find(batch[i].key);
          match(batch[i], rights, matches);
        }
        matches.flush();
      }
    });
  }

 private:
  static void match(const Record& left, std::string_view rights, Matches& matches) {
    rights.empty() ? matches.add_unmatched(left) : matches.add_matched(left, rights);
  }

  void match_all(const Page& page, Matches& matches) const {
    std::array<Record, BroadcastSide::kBatch> lefts;
    std::array<std::string_view, BroadcastSide::kBatch> found;
    std::size_t count = 0;
    const auto flush = [&] {
      rights_.find(std::span(lefts).first(count), found);
      for (std::size_t i = 0; i < count; ++i) match(lefts[i], found[i], matches);
      count = 0;
    };
    framing::for_each(page.bytes(), [&](const Record& left, std::string_view /*framed*/) {
      lefts[count++] = left;
      if (count == lefts.size()) flush();
    });
    flush();
  }

  // Looking a record up twice is a waste while nearly all are kept, so then only some are looked at.
  bool is_worth_keeping(const Record& left) {
    constexpr unsigned kWindow = 1024;
    if (unchecked_ > 0) {
      --unchecked_;
      return true;
    }
    const bool keep = rights_.find(left.key).empty() == (sides_.kind == JoinKind::kAnti);
    if (!keep) {
      ++dropped_;
      unsent_bytes_ += framing::framed_bound(left);
    }
    if (++checked_ == kWindow) {
      if (dropped_ < kWindow / 8) unchecked_ = 32 * kWindow;
      checked_ = dropped_ = 0;
    }
    return keep;
  }

  JoinStep::Sides& sides_;
  BroadcastSide rights_;
  std::optional<SortedBuckets> buckets_;
  unsigned checked_ = 0;
  unsigned dropped_ = 0;
  unsigned unchecked_ = 0;
  std::uint64_t unsent_bytes_ = 0;
};

}  // namespace

std::unique_ptr<JoinStep::Strategy> broadcast_join(JoinStep::Sides& sides) {
  return std::make_unique<BroadcastJoin>(sides);
}

}  // namespace rankfold
