#include "rankfold/shuffle/join/join.h"

#include <fmt/core.h>

#include "rankfold/base/units.h"
#include "rankfold/shuffle/numbering/second_look.h"

namespace rankfold {

void JoinStep::Sides::report(const std::string& strategy, std::uint64_t own_bytes_saved) const {
  if (!is_reported) return;
  const std::uint64_t saved = context.world.sum(own_bytes_saved);
  context.progress.note(
      fmt::format("join: {}{}", strategy, saved > 0 ? ", which saved shuffling " + format_bytes(saved) : ""));
}

void JoinStep::open(std::size_t input) {
  RecordStore& side = store(input);
  input == 0 || strategy_->sorts_left() ? side.reset_for_sorting(context().world) : side.reset();
  side.set_with_positions(inputs()[input].from->is_ordered());
  if (input == 1) strategy_->open_left();
}

void JoinStep::begin_segment(std::size_t input, Segment segment) {
  store(input).begin_segment(segment);
  if (streaming_to_ != nullptr) streaming_to_->begin_segment(segment, context().progress.fraction());
}

void JoinStep::end_segment(std::size_t /*input*/, Segment /*segment*/) {
  if (streaming_to_ == nullptr) return;
  strategy_->match_stored(*streaming_to_);
  streaming_to_->end_segment();
}

void JoinStep::close(std::size_t input) {
  if (on_close) on_close(input);
  if (input == 1) {
    strategy_->close_left();
    return;
  }
  strategy_ = choose_strategy(sides_);
  if (sides_.order != JoinOrder::kByLeft) return;
  // A checkpoint saves the left records, so they must then be stored as in any other join.
  Edge& left = inputs()[1];
  streams_left_ = !strategy_->sorts_left() && !left.journal_number && can_look_again(context(), *left.from);
  if (streams_left_) {
    left.is_fed = true;
  } else {
    strategy_ = in_left_order(sides_, std::move(strategy_));
  }
}

std::unique_ptr<JoinStep::Strategy> choose_strategy(JoinStep::Sides& sides) {
  // A result in key order moves the left side anyway, so there a broadcast gains least. One in the left
  // side's order would otherwise move it twice. A side that is small enough has not been sorted into runs.
  const std::size_t worthwhile = sides.order == JoinOrder::kByKey ? 4
                                 : sides.order == JoinOrder::kAny ? 64
                                                                  : 256;
  const std::size_t most = std::min(sides.context.memory.limit() / 16, worthwhile * kMiB);
  // No rank could tell alone which records of a broadcast side have no match.
  const bool is_small =
      sides.kind != JoinKind::kOuter && sides.context.world.sum(sides.right.bytes()) <= most;
  return is_small ? broadcast_join(sides) : shuffle_join(sides);
}

// Each segment of the left side is matched where it is read, and passed on at once.
void JoinStep::stream_left(Outlet& outlet) {
  open(1);
  streaming_to_ = &outlet;
  Outlet inner(context(), {{this, 1}}, outlet.rounds());
  inputs()[1].from->produce(inner);
  streaming_to_ = nullptr;
  close(1);
}

void JoinStep::produce(Outlet& outlet) {
  streams_left_ ? stream_left(outlet) : strategy_->produce(outlet);
  strategy_.reset();
}

}  // namespace rankfold
