#include "rankfold/shuffle/limit.h"

#include <algorithm>

#include "rankfold/io/input/read_rounds.h"

namespace rankfold {
namespace {

// The least number up to `most` for which `is_enough` holds. It holds for `most`.
template <class IsEnough>
std::uint64_t least_that_is_enough(std::uint64_t most, IsEnough is_enough) {
  std::uint64_t least = 0;
  while (least < most) {
    const std::uint64_t middle = least + ((most - least) / 2);
    if (is_enough(middle)) {
      most = middle;
    } else {
      least = middle + 1;
    }
  }
  return most;
}

}  // namespace

LimitStep::LimitStep(Context& context, std::uint64_t limit)
    : CacheStep(context, "first " + std::to_string(limit)), limit_(limit) {}

void LimitStep::plan_rounds(ReadRounds& rounds) {
  rounds.should_pause = [this](std::uint64_t count) { return count >= round_length_; };
  rounds.pause = [this, &rounds, read = std::uint64_t{0}]() mutable {
    Segment first_unread{rounds.next_split};
    for (const auto [split, blocks] : rounds.streams) first_unread = std::min(first_unread, {split, blocks});
    rounds.has_enough = records_before(first_unread) >= limit_;
    round_length_ = read += round_length_;
  };
}

void LimitStep::begin_segment(std::size_t input, Segment segment) {
  CacheStep::begin_segment(input, segment);
  admitted_ = 0;
}

std::uint64_t LimitStep::records_before(Segment place) {
  std::uint64_t own = 0;
  for (const Stretch& stretch : stretches()) {
    if (stretch.segment < place && !stretch.segment.starts_at(place)) own += stretch.records;
  }
  return context().world.sum(own);
}

Segment LimitStep::last_wanted() {
  Segment most;
  for (const Stretch& stretch : stretches())
    most = {std::max(most.index, stretch.segment.index), std::max(most.part, stretch.segment.part)};
  World& world = context().world;
  const std::uint64_t index = least_that_is_enough(
      world.max(most.index), [&](std::uint64_t last) { return records_before({last + 1}) >= limit_; });
  const std::uint64_t part = least_that_is_enough(
      world.max(most.part), [&](std::uint64_t last) { return records_before({index, last + 1}) >= limit_; });
  return {index, part};
}

void LimitStep::close(std::size_t input) {
  if (context().world.sum(store().count()) >= limit_) {
    const Segment last = last_wanted();
    const std::uint64_t rest = limit_ - records_before(last);
    for (Stretch& stretch : stretches()) {
      stretch.is_dropped = last < stretch.segment;
      if (!stretch.segment.starts_at(last)) continue;
      stretch.segment = last;
      stretch.records = rest;
    }
  }
  CacheStep::close(input);
}

}  // namespace rankfold
