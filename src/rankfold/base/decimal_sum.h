// The exact sum of decimal numbers: 0.1 + 0.2 is 0.3. The order of the terms changes neither the sum nor
// whether it overflows.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <string>

#include "rankfold/base/decimal.h"

namespace rankfold {

class DecimalSum {
 public:
  // Terms fit if there are at most this many digits from the highest of any to the lowest of any.
  static constexpr int kSpan = 90;

  DecimalSum() = default;
  explicit DecimalSum(const Decimal& term);

  DecimalSum& operator+=(const Decimal& term) {
    // Most terms are small whole numbers, and the sum has their limb already.
    if (term.exponent == 0 && term.coefficient < kBase && term.coefficient > -kBase && lowest_ == 0 &&
        limbs_[0] < 3 * kBase && limbs_[0] > -3 * kBase) {
      limbs_[0] += static_cast<std::int64_t>(term.coefficient);
      return *this;
    }
    return add_scaled(term);
  }
  DecimalSum& operator+=(const DecimalSum& other);
  friend DecimalSum operator+(DecimalSum left, const DecimalSum& right) { return left += right; }

  // Throws Error if the terms did not fit.
  std::string to_string() const;
  // Also throws if the sum has more digits than a Decimal.
  Decimal to_decimal() const;

 private:
  static constexpr int kLimbs = 7;
  static constexpr std::int64_t kBase = 1'000'000'000'000'000'000;
  using Limbs = std::array<std::int64_t, kLimbs>;
  struct Magnitude;

  bool overflowed() const { return highest_ - lowest_ >= kLimbs - 1; }
  DecimalSum& add_scaled(const Decimal& term);
  static void carry(std::span<std::int64_t> limbs);
  Magnitude magnitude() const;

  // The lowest and highest positions that a term has touched. They come first, to share a cache line with the
  // limbs that are in use.
  std::int16_t lowest_ = std::numeric_limits<std::int16_t>::max();
  std::int16_t highest_ = std::numeric_limits<std::int16_t>::min();
  // Limb i counts units of 10^(18 × (lowest_ + i)). Limbs differ in sign, and carry only when they near
  // their type's limit. The last one holds nothing but carries.
  Limbs limbs_{};
};

}  // namespace rankfold
