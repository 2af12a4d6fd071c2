#include "rankfold/base/exact_sum.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "rankfold/base/error.h"

namespace rankfold {
namespace {

constexpr int kFractionBits = 52;
constexpr int kSmallestExponent = -1074;

}  // namespace

ExactSum& ExactSum::operator+=(double term) {
  if (!std::isfinite(term)) {
    special_ += term;
    return *this;
  }
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(term));
  // Subnormal numbers have the scale of the smallest normal ones, without the leading bit.
  const std::uint64_t shift = std::max<std::uint64_t>(bits >> kFractionBits, 1) - 1;
  const std::uint64_t mantissa = bits - (shift << kFractionBits);
  __int128_t carry = static_cast<__int128_t>(mantissa) << (shift % 64);
  if (term < 0) carry = -carry;
  for (std::size_t i = shift / 64; i < kWords && carry != 0; ++i) {
    carry += words_[i];
    words_[i] = static_cast<std::uint64_t>(carry);
    carry >>= 64;
  }
  return *this;
}

ExactSum& ExactSum::operator+=(const ExactSum& other) {
  __uint128_t carry = 0;
  for (std::size_t i = 0; i < kWords; ++i) {
    carry += static_cast<__uint128_t>(words_[i]) + other.words_[i];
    words_[i] = static_cast<std::uint64_t>(carry);
    carry >>= 64;
  }
  special_ += other.special_;
  return *this;
}

// Half words, then whether there is a positive and a negative infinity. A NaN counts as both.
std::array<std::uint64_t, ExactSum::kDigits> ExactSum::digits() const {
  std::array<std::uint64_t, kDigits> digits{};
  for (std::size_t i = 0; i < 2 * kWords; ++i)
    digits[i] = static_cast<std::uint32_t>(words_[i / 2] >> (32 * (i % 2)));
  digits[kDigits - 2] = special_ <= 0 ? 0 : 1;
  digits[kDigits - 1] = special_ >= 0 ? 0 : 1;
  return digits;
}

ExactSum ExactSum::from_digits(std::span<const std::uint64_t, kDigits> digits) {
  ExactSum sum;
  __uint128_t carry = 0;
  for (std::size_t i = 0; i < kWords; ++i) {
    carry += digits[2 * i] + (static_cast<__uint128_t>(digits[(2 * i) + 1]) << 32);
    sum.words_[i] = static_cast<std::uint64_t>(carry);
    carry >>= 64;
  }
  if (digits[kDigits - 2] != 0) sum += std::numeric_limits<double>::infinity();
  if (digits[kDigits - 1] != 0) sum += -std::numeric_limits<double>::infinity();
  return sum;
}

double ExactSum::value() const {
  // A NaN's sign and payload depend on the order of the terms.
  if (std::isnan(special_)) return std::numeric_limits<double>::quiet_NaN();
  if (special_ != 0) return special_;

  std::array<std::uint64_t, kWords> magnitude = words_;
  const bool negative = (magnitude.back() >> 63) != 0;
  if (negative) {
    bool carry = true;
    for (std::uint64_t& word : magnitude) {
      word = ~word + (carry ? 1 : 0);
      carry = carry && word == 0;
    }
  }
  std::size_t top = kWords - 1;
  while (top > 1 && magnitude[top] == 0) --top;
  // Two words hold more bits than a double. The lower words only break a tie, as one bit below them all.
  __uint128_t leading = (static_cast<__uint128_t>(magnitude[top]) << 64) | magnitude[top - 1];
  for (std::size_t i = 0; i + 1 < top; ++i) leading |= magnitude[i] != 0 ? 1U : 0U;
  const double sum =
      std::ldexp(static_cast<double>(leading), (64 * static_cast<int>(top - 1)) + kSmallestExponent);
  if (std::isinf(sum)) throw Error("a sum is too large for a double (over 1.8e308). Scale its terms down.");
  return negative ? -sum : sum;
}

}  // namespace rankfold
