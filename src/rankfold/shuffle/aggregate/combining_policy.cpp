#include "rankfold/shuffle/aggregate/combining_policy.h"

#include <algorithm>

#include "rankfold/base/bytes.h"

namespace rankfold {

bool CombiningPolicy::should_grow(std::size_t keys, std::size_t table_bytes) {
  const bool grows = table_bytes < kMiB || keys < recurring_keys_ || 2 * (keys - keys_before_) < records_;
  if (grows) {
    records_ = 0;
    keys_before_ = keys;
  }
  return grows;
}

void CombiningPolicy::note_flush(std::size_t keys) {
  const bool nearly_all_new = keys > keys_before_ && 20 * (keys - keys_before_) > 19 * records_;
  if (nearly_all_new) bypass_left_ = 32 * keys;
  records_ = keys_before_ = 0;
}

bool CombiningPolicy::should_bypass(std::size_t count) {
  if (bypass_left_ == 0) return false;
  bypass_left_ -= std::min<std::uint64_t>(bypass_left_, count);
  return true;
}

void CombiningPolicy::sample(std::uint64_t hash) {
  constexpr std::size_t kMostSampled = 32 * kKiB;
  constexpr unsigned kWindow = 128;
  if (sampled_.size() == kMostSampled) sampled_.clear();
  if (!sampled_.insert(hash).second) ++recent_repeats_;
  if (++recent_samples_ < kWindow) return;
  if (2 * recent_repeats_ > kWindow && sampled_.size() * kSampling > recurring_keys_) {
    recurring_keys_ = 2 * sampled_.size() * kSampling;
    bypass_left_ = 0;
  }
  recent_samples_ = recent_repeats_ = 0;
}

}  // namespace rankfold
