#include "rankfold/base/decimal_sum.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <span>

#include "rankfold/base/error.h"

namespace rankfold {
namespace {

constexpr int kLimbDigits = 18;

void append_limb(std::string& digits, std::int64_t limb) {
  if (!digits.empty()) {
    digits += fmt::format("{:018}", limb);
  } else if (limb != 0) {
    digits = std::to_string(limb);
  }
}

}  // namespace

struct DecimalSum::Magnitude {
  Limbs limbs{};
  int exponent = 0;
  bool negative = false;

  std::string digits() const {
    std::string text;
    for (std::size_t i = limbs.size(); i-- > 0;) append_limb(text, limbs[i]);
    return text;
  }
};

DecimalSum::DecimalSum(const Decimal& term) {
  if (term.coefficient == 0) return;
  const int position = (term.exponent / kLimbDigits) - (term.exponent % kLimbDigits < 0 ? 1 : 0);
  const int shift = term.exponent - (position * kLimbDigits);
  const auto scale = static_cast<std::int64_t>(power_of_ten(shift));
  const auto room = static_cast<std::int64_t>(power_of_ten(kLimbDigits - shift));
  std::size_t used = 0;
  if (const auto small = static_cast<std::int64_t>(term.coefficient); small == term.coefficient) {
    const std::int64_t rest = shift == 0 ? small / kBase : small / room;
    limbs_[used++] = (small - (rest * room)) * scale;
    if (rest != 0) limbs_[used++] = rest % kBase;
    if (rest / kBase != 0) limbs_[used++] = rest / kBase;
  } else {
    limbs_[used++] = static_cast<std::int64_t>(term.coefficient % room) * scale;
    for (__int128_t rest = term.coefficient / room; rest != 0; rest /= kBase) {
      limbs_[used++] = static_cast<std::int64_t>(rest % kBase);
    }
  }
  lowest_ = static_cast<std::int16_t>(position);
  highest_ = static_cast<std::int16_t>(position + static_cast<int>(used) - 1);
}

// Leaves every limb but the last from 0 to kBase - 1.
void DecimalSum::carry(std::span<std::int64_t> limbs) {
  for (std::size_t i = 0; i + 1 < limbs.size(); ++i) {
    const std::int64_t over = (limbs[i] / kBase) - (limbs[i] % kBase < 0 ? 1 : 0);
    limbs[i] -= over * kBase;
    limbs[i + 1] += over;
  }
}

DecimalSum& DecimalSum::add_scaled(const Decimal& term) {
  // Prices and the like fall into the two limbs around the point.
  if (term.exponent <= 0 && term.exponent > -kLimbDigits && term.coefficient < kBase &&
      term.coefficient > -kBase && lowest_ == -1 && highest_ >= 0 && std::abs(limbs_[0]) < 3 * kBase &&
      std::abs(limbs_[1]) < 3 * kBase) {
    const auto coefficient = static_cast<std::int64_t>(term.coefficient);
    const auto one = static_cast<std::int64_t>(power_of_ten(-term.exponent));
    limbs_[0] += coefficient % one * static_cast<std::int64_t>(power_of_ten(kLimbDigits + term.exponent));
    limbs_[1] += coefficient / one;
    return *this;
  }
  return *this += DecimalSum(term);
}

DecimalSum& DecimalSum::operator+=(const DecimalSum& other) {
  if (other.highest_ < other.lowest_) return *this;
  if (highest_ < lowest_) return *this = other;
  const int old_lowest = lowest_;
  lowest_ = std::min(lowest_, other.lowest_);
  highest_ = std::max(highest_, other.highest_);
  if (overflowed()) return *this;

  if (const int steps = old_lowest - lowest_; steps > 0) {
    std::shift_right(limbs_.begin(), limbs_.end(), steps);
    std::fill_n(limbs_.begin(), steps, 0);
  }
  // Carries go no higher than one limb above the terms.
  const auto used = std::span(limbs_).first(static_cast<std::size_t>(highest_ - lowest_) + 2);
  const auto target = used.subspan(static_cast<std::size_t>(other.lowest_ - lowest_));
  bool full = false;
  for (std::size_t i = 0; i < target.size(); ++i) {
    target[i] += other.limbs_[i];
    full |= std::abs(target[i]) >= 4 * kBase;
  }
  if (full) carry(used);
  return *this;
}

DecimalSum::Magnitude DecimalSum::magnitude() const {
  if (highest_ < lowest_) return {};
  if (overflowed()) {
    throw Error(
        fmt::format("a sum overflows: its terms span more than {} digits, from about 1e{} to 1e{}. "
                    "Round them, or leave the extreme ones out with --where.",
                    kSpan, lowest_ * kLimbDigits, (highest_ + 1) * kLimbDigits));
  }
  Magnitude result{.limbs = limbs_, .exponent = lowest_ * kLimbDigits};
  carry(result.limbs);
  result.negative = result.limbs.back() < 0;
  if (result.negative) {
    for (std::int64_t& limb : result.limbs) limb = -limb;
    carry(result.limbs);
  }
  return result;
}

std::string DecimalSum::to_string() const {
  const Magnitude sum = magnitude();
  return digits_to_string(sum.negative, sum.digits(), sum.exponent);
}

Decimal DecimalSum::to_decimal() const {
  const Magnitude sum = magnitude();
  if (std::all_of(sum.limbs.begin() + 2, sum.limbs.end(), [](std::int64_t limb) { return limb == 0; })) {
    const __int128_t coefficient = (static_cast<__int128_t>(sum.limbs[1]) * kBase) + sum.limbs[0];
    return {.coefficient = sum.negative ? -coefficient : coefficient, .exponent = sum.exponent};
  }
  std::string digits = sum.digits();
  Decimal result{.exponent = sum.exponent};
  for (; digits.ends_with('0'); digits.pop_back()) ++result.exponent;
  if (digits.size() > Decimal::kMaxDigits) {
    throw Error(fmt::format("the sum {} has more than {} digits. Round its terms.", to_string(),
                            Decimal::kMaxDigits));
  }
  for (const char digit : digits) result.coefficient = (result.coefficient * 10) + (digit - '0');
  if (sum.negative) result.coefficient = -result.coefficient;
  return result;
}

}  // namespace rankfold
