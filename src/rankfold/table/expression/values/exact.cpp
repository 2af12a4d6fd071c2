#include "rankfold/table/expression/values/exact.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

#include "rankfold/base/error.h"

namespace rankfold::expression {
namespace {

__int128_t ten_to(int power) { return static_cast<__int128_t>(power_of_ten(power)); }

// Division of 128 bits is several times slower.
std::pair<__int128_t, __int128_t> divided(__int128_t dividend, __int128_t divisor) {
  const auto small_dividend = static_cast<std::int64_t>(dividend);
  const auto small_divisor = static_cast<std::int64_t>(divisor);
  if (small_dividend == dividend && small_divisor == divisor && small_divisor > 0)
    return {small_dividend / small_divisor, small_dividend % small_divisor};
  return {dividend / divisor, dividend % divisor};
}

// Gives both the lower exponent.
bool align(Decimal& left, Decimal& right) {
  Decimal& higher = left.exponent > right.exponent ? left : right;
  const int shift = std::abs(left.exponent - right.exponent);
  higher.exponent -= shift;
  return shift == 0 || higher.coefficient == 0 ||
         (shift <= Decimal::kMaxDigits &&
          !__builtin_mul_overflow(higher.coefficient, ten_to(shift), &higher.coefficient));
}

// `attempt` gives nothing if it overflows. Zeros at the ends of the operands are dropped only then.
template <class Attempt>
Decimal exactly(const Decimal& left, std::string_view sign, const Decimal& right, Attempt attempt) {
  const auto fits = [](const std::optional<Decimal>& result, int spare_exponent) {
    const __int128_t limit = ten_to(Decimal::kMaxDigits);
    return result && result->coefficient < limit && result->coefficient > -limit &&
           std::abs(result->exponent) <= Decimal::kMaxExponent - spare_exponent;
  };
  if (const auto result = attempt(left, right); fits(result, 4 * Decimal::kMaxDigits)) return *result;
  if (const auto result = attempt(shortest(left), shortest(right)); fits(result, 0)) return *result;
  throw BadRecord(fmt::format("{} {} {} needs more than {} digits", left.to_string(), sign, right.to_string(),
                              Decimal::kMaxDigits),
                  "Round the operands, multiply one by 1e0 to compute with doubles");
}

}  // namespace

Decimal shortest(Decimal number) {
  if (number.coefficient == 0) return {};
  for (;; ++number.exponent) {
    const auto [tenth, digit] = divided(number.coefficient, 10);
    if (digit != 0) return number;
    number.coefficient = tenth;
  }
}

bool is_whole(const Decimal& number) { return number.exponent >= 0 || shortest(number).exponent >= 0; }

Decimal sum_of(const Decimal& left, const Decimal& right) {
  if (left.coefficient == 0 || right.coefficient == 0) return left.coefficient == 0 ? right : left;
  return exactly(left, "+", right, [](Decimal a, Decimal b) -> std::optional<Decimal> {
    if (!align(a, b) || __builtin_add_overflow(a.coefficient, b.coefficient, &a.coefficient))
      return std::nullopt;
    return a;
  });
}

Decimal product_of(const Decimal& left, const Decimal& right) {
  if (left.coefficient == 0 || right.coefficient == 0) return {};
  return exactly(left, "*", right, [](Decimal a, Decimal b) -> std::optional<Decimal> {
    if (__builtin_mul_overflow(a.coefficient, b.coefficient, &a.coefficient)) return std::nullopt;
    return Decimal{a.coefficient, a.exponent + b.exponent};
  });
}

Decimal quotient_of(const Decimal& dividend, const Decimal& divisor) {
  if (dividend.coefficient == 0) return {};
  return exactly(dividend, "//", divisor, [](Decimal a, Decimal b) -> std::optional<Decimal> {
    if (!align(a, b)) return std::nullopt;
    return Decimal{divided(a.coefficient, b.coefficient).first};
  });
}

Decimal remainder_of(const Decimal& dividend, const Decimal& divisor) {
  if (dividend.coefficient == 0) return {};
  return exactly(dividend, "%", divisor, [](Decimal a, Decimal b) -> std::optional<Decimal> {
    if (!align(a, b)) return std::nullopt;
    return Decimal{divided(a.coefficient, b.coefficient).second, a.exponent};
  });
}

Decimal rounded(const Decimal& number, std::int64_t places, Rounding rounding) {
  const std::int64_t dropped = -places - number.exponent;
  if (dropped <= 0) return number;
  const __int128_t unit = ten_to(static_cast<int>(std::min<std::int64_t>(dropped, Decimal::kMaxDigits)));
  auto [kept, rest] = divided(number.coefficient, unit);
  const __int128_t magnitude = rest < 0 ? -rest : rest;
  const bool goes_outward = rounding == Rounding::kNearest
                                ? dropped <= Decimal::kMaxDigits && magnitude >= unit - magnitude
                                : rest != 0 && (rest > 0) == (rounding == Rounding::kUp);
  if (goes_outward) kept += rest > 0 ? 1 : -1;
  return kept == 0 ? Decimal() : Decimal{kept, static_cast<std::int32_t>(-places)};
}

}  // namespace rankfold::expression
