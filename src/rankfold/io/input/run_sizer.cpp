#include "rankfold/io/input/run_sizer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "rankfold/base/bytes.h"

namespace rankfold {
namespace {

// The first runs show how fast the rank is, and none is longer than some multiple of what it has done.
constexpr double kLongestFirst = 4 * kMiB;
constexpr double kGrowth = 16;
// The last runs are not worth shortening beyond this.
constexpr double kLongestLast = 2 * kMiB;
// Speeds are noisy, so only a rank that is slower than the mean by more than this gets less.
constexpr double kTolerance = 1.5;

}  // namespace

RunSizer::RunSizer(std::size_t ranks, std::uint64_t total, Limits limits)
    : limits_(limits), share_(static_cast<double>(total) / static_cast<double>(ranks)), by_rank_(ranks) {}

std::uint64_t RunSizer::next(std::size_t rank, Done done, std::uint64_t left) {
  if (by_rank_.size() == 1 && std::isinf(limits_.seconds)) return left;
  const auto longest = static_cast<double>(limits_.cost);
  if (done.cost == 0) return static_cast<std::uint64_t>(std::min({share_ / kGrowth, kLongestFirst, longest}));
  const Done before = std::exchange(by_rank_[rank], done);
  by_all_ = {by_all_.cost + done.cost - before.cost, by_all_.seconds + done.seconds - before.seconds};

  const double half_share = static_cast<double>(left) / static_cast<double>(2 * by_rank_.size());
  const double usual = std::min(std::max(half_share, std::min(share_ / 32, kLongestLast)), longest);
  const double speed = done.cost / done.seconds;
  const double pace =
      limits_.speeds_last ? std::min(1.0, kTolerance * speed * by_all_.seconds / by_all_.cost) : 1.0;
  return static_cast<std::uint64_t>(std::min({usual * pace, kGrowth * done.cost, speed * limits_.seconds}));
}

}  // namespace rankfold
