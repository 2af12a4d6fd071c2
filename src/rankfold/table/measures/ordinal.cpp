#include "rankfold/table/measures/ordinal.h"

#include <algorithm>

namespace rankfold {
namespace {

using OrdinalKey = std::array<char, (Ordinal::kMostWords - 1) * sizeof(std::uint64_t)>;
static_assert(sizeof(OrdinalKey) >= Decimal::kKeyBound);

}  // namespace

Ordinal Ordinal::of(const Decimal& number) {
  if (number.coefficient == 0) return {{kZero}};
  const auto magnitude =
      static_cast<Uint128>(number.coefficient < 0 ? -number.coefficient : number.coefficient);
  int digits = magnitude >= kLeastDigits ? int{kDigits} : 1;
  while (digits < Decimal::kMaxDigits && magnitude >= power_of_ten(digits)) ++digits;
  const int whole = digits + number.exponent;
  std::uint64_t place = 1;
  if (whole > kMostWhole) {
    place = place_of(kLeastDigits, kMostWhole + 1) + 1;
  } else if (whole >= kLeastWhole) {
    const int excess = digits - int{kDigits};
    const Uint128 unit = power_of_ten(excess < 0 ? -excess : excess);
    const Uint128 first_digits = excess <= 0 ? magnitude * unit : magnitude / unit;
    place = place_of(static_cast<std::uint64_t>(first_digits), whole) +
            (excess > 0 && first_digits * unit != magnitude ? 1 : 0);
  }
  Ordinal result{{number.coefficient < 0 ? kZero - place : kZero + place}};
  if (place % 2 == 0) return result;
  OrdinalKey key{};
  std::array<char, Decimal::kKeyBound> written{};
  std::copy(written.data(), number.put_key(written.data()), key.data());
  for (std::size_t i = 1; i < kMostWords; ++i)
    result.words[i] = load_big_endian(&key[(i - 1) * sizeof(std::uint64_t)]);
  return result;
}

Decimal Ordinal::number() const {
  if (words[0] == kZero) return {};
  if (words_from(words[0]) > 1) {
    OrdinalKey key{};
    for (std::size_t i = 1; i < kMostWords; ++i)
      store(&key[(i - 1) * sizeof(std::uint64_t)], __builtin_bswap64(words[i]));
    const char* at = key.data();
    return Decimal::take_key(at);
  }
  const std::uint64_t index = ((words[0] < kZero ? kZero - words[0] : words[0] - kZero) / 2) - 1;
  auto digits = static_cast<std::int64_t>((index % kPerDecade) + kLeastDigits);
  std::int32_t exponent = static_cast<std::int32_t>(index / kPerDecade) + kLeastWhole - int{kDigits};
  for (; digits % 10000 == 0; digits /= 10000) exponent += 4;
  for (; digits % 10 == 0; digits /= 10) ++exponent;
  return {.coefficient = words[0] < kZero ? -digits : digits, .exponent = exponent};
}

}  // namespace rankfold
