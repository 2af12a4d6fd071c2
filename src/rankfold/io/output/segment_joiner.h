// Joins a rank's consecutive segments of output, so that they share pages and one message to the root.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>

#include "rankfold/comm/sequencer.h"

namespace rankfold {

class SegmentJoiner {
 public:
  // `end_range` is called after all bytes of the range have been added, and before any of the next.
  SegmentJoiner(const World& world, const Memory& memory, std::function<void(SegmentRange)> end_range)
      : most_bytes_(world.is_root() ? 256 * kKiB : std::clamp(memory.limit() / 8, 4 * kMiB, 64 * kMiB)),
        end_range_(std::move(end_range)) {}

  void begin_segment(Segment segment) {
    continues_ = next_ && segment.starts_at(*next_);
    if (!continues_) flush();
  }

  void add_bytes(std::uint64_t count) { bytes_ += count; }

  // A segment that does not continue the last, such as a sort's range, is likely to stand alone. Other ranks
  // wait for its size, so it is not held.
  void end_segment(Segment segment) {
    if (!first_) first_ = segment;
    next_ = segment.next();
    if (!continues_ || bytes_ >= most_bytes_) flush();
  }

  void flush() {
    if (first_) end_range_({*std::exchange(first_, std::nullopt), *next_});
    bytes_ = 0;
  }

 private:
  std::uint64_t most_bytes_;  // Few on the root, whose ranges cost no message.
  std::function<void(SegmentRange)> end_range_;
  std::optional<Segment> first_;  // Of the range that is held.
  std::optional<Segment> next_;
  bool continues_ = false;
  std::uint64_t bytes_ = 0;
};

}  // namespace rankfold
