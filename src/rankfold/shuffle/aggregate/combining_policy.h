// Decides whether combining before the exchange pays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_set>

namespace rankfold {

// A table that fits the cache is nearly free. A larger one pays only if most records find their key in it,
// and even a small one is wasted if almost none do. What a larger table would find is judged from a sample of
// the keys that were sent on.
class CombiningPolicy {
 public:
  void note_records(std::size_t count) { records_ += count; }
  void note_sent(std::uint64_t hash) {
    if (hash % kSampling == 0) [[unlikely]]
      sample(hash);
  }

  // Asked when the table is full and could grow.
  bool should_grow(std::size_t keys, std::size_t table_bytes);
  // Told before the table is emptied: of 0 keys, if it is not full.
  void note_flush(std::size_t keys);
  // Whether the next `count` records skip the table, which is then empty.
  bool should_bypass(std::size_t count);

 private:
  static constexpr std::uint64_t kSampling = 1024;

  void sample(std::uint64_t hash);

  // Since the table was last full.
  std::uint64_t records_ = 0;
  std::size_t keys_before_ = 0;

  std::uint64_t bypass_left_ = 0;
  std::unordered_set<std::uint64_t> sampled_;
  unsigned recent_samples_ = 0;
  unsigned recent_repeats_ = 0;
  std::uint64_t recurring_keys_ = 0;  // A table of this many keys would catch most records.
};

}  // namespace rankfold
