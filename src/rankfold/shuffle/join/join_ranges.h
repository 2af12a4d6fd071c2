// Divides the records of a join into ordered buckets. A key too large for one bucket gets several.
//
// A bound may fall anywhere among the left records of a key, and each of the key's buckets then gets a copy
// of its right records. A key with very many right records has buckets of its own instead. Each gets a slice
// of the right records, and a copy of the left ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "rankfold/runtime/context.h"
#include "rankfold/shuffle/sort/splitters.h"

namespace rankfold {

enum class Side : std::uint8_t { kLeft, kRight };

// Neighbouring buckets.
struct BucketSpan {
  std::size_t first;
  std::size_t count;
};

class JoinRanges {
 public:
  // Collective. The arguments are this rank's samples.
  JoinRanges(Context& context, const std::vector<Sample>& left, const std::vector<Sample>& right);

  std::size_t buckets() const { return splitters_.buckets(); }
  std::string_view start_of(std::size_t bucket) const { return splitters_.start_of(bucket); }
  // For each of up to Splitters::kBatch records, the buckets that get a copy of it.
  void buckets_of(std::span<const Record> records, Side side, BucketSpan* spans) const;
  // The buckets over which the right records of this bucket's key are sliced; as a rule, just itself.
  BucketSpan right_slices(std::size_t bucket) const { return right_slices_[bucket]; }

 private:
  BucketSpan right_buckets(const Record& record, std::size_t first) const;

  Splitters splitters_;
  std::vector<BucketSpan> right_slices_;
};

}  // namespace rankfold
