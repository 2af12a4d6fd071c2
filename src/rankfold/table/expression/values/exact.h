// Exact arithmetic on single decimals. Each function throws BadRecord if the result needs more digits than a
// Decimal has. Whether it does depends on the values alone, and not on how many zeros they end in.
#pragma once

#include <cstdint>

#include "rankfold/base/decimal.h"

namespace rankfold::expression {

// Without zeros at the end of its coefficient.
Decimal shortest(Decimal number);
bool is_whole(const Decimal& number);
inline Decimal negated(const Decimal& number) { return {-number.coefficient, number.exponent}; }

Decimal sum_of(const Decimal& left, const Decimal& right);
Decimal product_of(const Decimal& left, const Decimal& right);
// The divisor is not zero. The quotient is cut toward zero, so the remainder has the dividend's sign.
Decimal quotient_of(const Decimal& dividend, const Decimal& divisor);
Decimal remainder_of(const Decimal& dividend, const Decimal& divisor);

// To nearest, halves go away from zero.
enum class Rounding : std::uint8_t { kNearest, kDown, kUp };
// `places` after the point, or before it if that is negative.
Decimal rounded(const Decimal& number, std::int64_t places, Rounding rounding);

}  // namespace rankfold::expression
