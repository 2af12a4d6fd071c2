// A Bloom filter of one side's keys, which keeps the other side's records that cannot match from being sent.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "rankfold/base/hash.h"
#include "rankfold/runtime/context.h"
#include "rankfold/shuffle/record_store.h"
#include "rankfold/sketch/bloom.h"

namespace rankfold {

class JoinFilter {
 public:
  // Collective. Nothing unless it pays: `keys_from` is much the smaller, the filter fits in the budget, and
  // it drops a good part of the samples of `filtered`.
  static std::optional<JoinFilter> build(Context& context, RecordStore& keys_from,
                                         const RecordStore& filtered);

  bool may_match(std::string_view key) const { return filter_.contains_hash(hash_bytes(key)); }
  std::vector<Sample> passing(std::vector<Sample> samples) const;

 private:
  JoinFilter(Memory& memory, BloomShape shape) : lease_(memory, shape.words * 8), filter_(shape) {}

  Lease lease_;
  BloomFilter filter_;
};

}  // namespace rankfold
