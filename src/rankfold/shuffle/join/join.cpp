#include "rankfold/shuffle/join/join.h"

#include <fmt/core.h>

#include "rankfold/base/units.h"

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

void JoinStep::close(std::size_t input) {
  if (on_close) on_close(input);
  if (input == 1) {
    strategy_->close_left();
    return;
  }
  strategy_ = choose_strategy(sides_);
}

std::unique_ptr<JoinStep::Strategy> choose_strategy(JoinStep::Sides& sides) {
  // An ordered result moves the left side anyway, so there a broadcast gains less. A side that is small
  // enough has not been sorted into runs.
  const std::size_t most =
      std::min(sides.context.memory.limit() / 16, sides.order == JoinOrder::kByKey ? 4 * kMiB : 64 * kMiB);
  // No rank could tell alone which records of a broadcast side have no match.
  const bool is_small =
      sides.kind != JoinKind::kOuter && sides.context.world.sum(sides.right.bytes()) <= most;
  return is_small ? broadcast_join(sides) : shuffle_join(sides);
}

void JoinStep::produce(Outlet& outlet) {
  strategy_->produce(outlet);
  strategy_.reset();
}

}  // namespace rankfold
