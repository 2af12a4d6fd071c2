// Divides the keys of a join into ordered buckets. A key too large for one bucket gets several.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/shuffle/record_store.h"

namespace rankfold {

enum class Side : std::uint8_t { kLeft, kRight };

// The buckets of a hot key each get a slice of its records from one side, and all of those from the other.
struct JoinBucket {
  std::size_t first;  // The buckets of the same key; just this one, as a rule.
  std::size_t count;
  Side sliced;
  // Where the right side is sliced, the buckets share a segment index, since their results interleave.
  std::uint64_t segment;

  bool slices_right() const { return count > 1 && sliced == Side::kRight; }
};

struct JoinRanges {
  std::vector<std::string> bounds;
  std::vector<JoinBucket> buckets;
};

// For about `buckets` buckets.
JoinRanges choose_join_ranges(std::vector<Sample> left, std::vector<Sample> right, std::size_t buckets);

}  // namespace rankfold
