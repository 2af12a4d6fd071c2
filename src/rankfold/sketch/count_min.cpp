#include "rankfold/sketch/count_min.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <vector>

#include "rankfold/base/error.h"
#include "rankfold/sketch/packing.h"

namespace rankfold {

CountMin::CountMin(std::uint64_t width) : width_(width) {
  if (width == 0 || width > kMaxWidth) {
    throw Error(fmt::format("a Count-Min sketch is 1 to {} counters wide, not {}", kMaxWidth, width));
  }
  mapping_.resize(kDepth * width * sizeof(std::uint64_t));
}

CountMin::CountMin(const CountMin& other) : CountMin(other.width_) { merge(other); }

void CountMin::throw_overflow() {
  throw Error("the weights add up to more than 18446744073709551615. Give them in a larger unit.");
}

void CountMin::merge(const CountMin& other) {
  if (width_ != other.width_) {
    throw Error(
        fmt::format("cannot merge Count-Min sketches of width {} and {}. Make them with the same --width.",
                    width_, other.width_));
  }
  if (other.total_ > ~total_ || other.additions_ > ~additions_) throw_overflow();
  total_ += other.total_;
  additions_ += other.additions_;
  std::ranges::transform(counters(), other.counters(), cells(), std::plus{});
}

void CountMin::merge_all(const Sum& sum) {
  // In halves, so that an overflow shows.
  std::array<std::uint64_t, 3> totals{total_ >> 32, total_ & 0xFFFFFFFF, additions_};
  sum(totals);
  if ((totals[0] + (totals[1] >> 32)) >> 32 != 0) throw_overflow();
  total_ = (totals[0] << 32) + totals[1];
  additions_ = totals[2];
  sum({cells(), counters().size()});
}

// A key lands on counters at random, so the counters themselves show how much it picks up from others: if a
// share p of them exceeds some level, the least of four does with chance p^4. The keys with the highest
// estimates are the likeliest to have been unlucky, so `most` must hold for all keys at once, and there are
// no more keys than additions.
CountMin::Noise CountMin::measure_noise() const {
  static_assert(kDepth == 4);
  std::vector<std::uint64_t> used;
  used.reserve(counters().size());
  std::ranges::copy_if(counters(), std::back_inserter(used),
                       [](std::uint64_t counter) { return counter != 0; });
  const auto level_exceeded_with = [&](double chance) -> std::uint64_t {
    const auto place =
        static_cast<std::size_t>(std::sqrt(std::sqrt(chance)) * static_cast<double>(counters().size()));
    if (place >= used.size()) return 0;
    std::ranges::nth_element(used, used.begin() + static_cast<std::ptrdiff_t>(place), std::greater{});
    return used[place];
  };
  const auto keys = static_cast<double>(std::max<std::uint64_t>(additions_, 1));
  return {level_exceeded_with(0.5), level_exceeded_with(0.05 / keys), additions_};
}

Estimate CountMin::estimate(std::string_view key) const {
  if (!noise_ || noise_->additions != additions_) noise_ = measure_noise();
  const std::uint64_t high = upper_bound(key);
  return {high - std::min(high, noise_->typical), high - std::min(high, noise_->most), high};
}

std::size_t CountMin::encoded_size() const { return 3 * sizeof(std::uint64_t) + counters().size_bytes(); }

void CountMin::encode(char* out) const {
  for (const std::uint64_t number : {width_, total_, additions_}) out = store(out, number);
  copy_bytes(out, bytes_of(counters()));
}

CountMin CountMin::take_from(std::string_view& bytes) {
  CountMin sketch(packing::take<std::uint64_t>(bytes));
  sketch.total_ = packing::take<std::uint64_t>(bytes);
  sketch.additions_ = packing::take<std::uint64_t>(bytes);
  packing::take_into(bytes, std::span(sketch.cells(), sketch.counters().size()));
  return sketch;
}

}  // namespace rankfold
