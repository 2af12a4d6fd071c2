// The exact sum of decimal numbers: 0.1 + 0.2 is 0.3. The order of the terms changes neither the sum nor
// whether it overflows.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>

#include "rankfold/base/decimal.h"

namespace rankfold {

class DecimalSum {
 public:
  // Terms fit if there are at most this many digits from the highest of any to the lowest of any.
  static constexpr int kSpan = 90;

  DecimalSum() = default;
  explicit DecimalSum(const Decimal& term);

  DecimalSum& operator+=(const Decimal& term);
  DecimalSum& operator+=(const DecimalSum& other);
  friend DecimalSum operator+(DecimalSum left, const DecimalSum& right) { return left += right; }

  // Each of these throws Error if the terms did not fit.
  std::string to_string() const;
  // The double nearest to the exact quotient.
  double divided_by(std::uint64_t divisor) const;
  // Also throws if the sum has more digits than a Decimal.
  Decimal to_decimal() const;

 private:
  static constexpr int kLimbs = 7;
  using Limbs = std::array<std::int64_t, kLimbs>;
  struct Magnitude;

  bool overflowed() const { return highest_ - lowest_ >= kLimbs - 1; }
  Magnitude magnitude() const;

  // Limb i counts units of 10^(18 × (lowest_ + i)). Limbs differ in sign, and carry only when they near
  // their type's limit. The last one holds nothing but carries.
  Limbs limbs_{};
  // The lowest and highest positions that a term has touched.
  std::int16_t lowest_ = std::numeric_limits<std::int16_t>::max();
  std::int16_t highest_ = std::numeric_limits<std::int16_t>::min();
};

}  // namespace rankfold
