// The arithmetic on stage records that the diagnosis and the page share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>

#include "rankfold/runtime/plan.h"

namespace rankfold {

inline double seconds_of(const StageRecord& record) { return record.end - record.start; }
// A rank works whenever it does not wait for other ranks.
inline double seconds_working(const StageRecord& rank) {
  return std::max(0.0, seconds_of(rank) - rank.traffic.seconds_waiting);
}
// A waiting rank may or may not be on a core, so this is the least that it can be.
inline double seconds_off_core(const StageRecord& rank) {
  return std::max(0.0, seconds_working(rank) - rank.cpu_seconds);
}

// From the first start to the last end. The peak and the collectives are the greatest, and the rest are sums.
StageRecord total_of(std::span<const StageRecord> records);
// What one of the ranks `chosen` did on average, but with the greatest peak.
StageRecord mean_record(std::span<const StageRecord> ranks, std::span<const std::size_t> chosen);

// `amount` is a function or a member of a record.
template <class Amount>
double mean_of(std::span<const StageRecord> ranks, Amount amount) {
  double sum = 0;
  for (const StageRecord& rank : ranks) sum += static_cast<double>(std::invoke(amount, rank));
  return sum / static_cast<double>(ranks.size());
}

}  // namespace rankfold
