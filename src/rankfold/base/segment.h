// The order of data that is spread over ranks.
#pragma once

#include <compare>
#include <cstdint>

namespace rankfold {

// A stretch of an ordered dataset that one rank holds. Indexes count from 0 without gaps, and so do the
// parts of each index. An index has several parts where its length is not known beforehand, as with a
// compressed file.
struct Segment {
  std::uint64_t index = 0;
  std::uint64_t part = 0;
  bool last_part = true;

  // Where the segment after this one starts. Whether that has further parts is not known.
  Segment next() const { return last_part ? Segment{index + 1, 0} : Segment{index, part + 1}; }
  bool starts_at(const Segment& place) const { return index == place.index && part == place.part; }

  friend auto operator<=>(const Segment&, const Segment&) = default;
};

}  // namespace rankfold
