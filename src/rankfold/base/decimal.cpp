#include "rankfold/base/decimal.h"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

namespace rankfold {
namespace {

// The first bytes of keys: of zero, and of a number with no whole digits, from which others are up to kNear
// away.
constexpr int kZero = 0x80;
constexpr int kUnits = 0xC0;
constexpr int kNear = 60;

constexpr auto kPowers = [] {
  std::array<__uint128_t, Decimal::kMaxDigits + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

__uint128_t magnitude_of(const Decimal& number) {
  return static_cast<__uint128_t>(number.coefficient < 0 ? -number.coefficient : number.coefficient);
}

int count_digits(__uint128_t value) {
  const auto high = static_cast<std::uint64_t>(value >> 64);
  const int bits =
      high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(static_cast<std::uint64_t>(value));
  const int fewest = (bits * 1233) >> 12;  // 1233 / 4096 is just under log10(2).
  return fewest + (value >= power_of_ten(fewest) ? 1 : 0);
}

// Writes `pairs` pairs of digits, each as an odd byte.
template <typename Unsigned>
void write_pairs(Unsigned value, int pairs, unsigned char* out) {
  for (int i = pairs - 1; i >= 0; --i, value /= 100)
    out[i] = static_cast<unsigned char>((value % 100 * 2) + 1);
}

}  // namespace

__uint128_t power_of_ten(int power) { return kPowers[static_cast<std::size_t>(power)]; }

std::string digits_to_string(bool negative, std::string_view digits, int exponent) {
  constexpr int kMostTrailingZeros = 30;
  constexpr int kMostLeadingZeros = 20;
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  if (digits.empty()) return "0";
  for (; digits.back() == '0'; digits.remove_suffix(1)) ++exponent;

  const int whole = static_cast<int>(digits.size()) + exponent;
  std::string text = negative ? "-" : "";
  if (exponent > kMostTrailingZeros || whole < -kMostLeadingZeros) {
    return fmt::format("{}{}{}{}e{:+}", text, digits[0], digits.size() > 1 ? "." : "", digits.substr(1),
                       whole - 1);
  }
  const auto count = static_cast<std::size_t>(std::abs(whole));
  if (exponent >= 0) return text.append(digits).append(static_cast<std::size_t>(exponent), '0');
  if (whole <= 0) return text.append("0.").append(count, '0').append(digits);
  return text.append(digits.substr(0, count)).append(".").append(digits.substr(count));
}

double digits_to_double(bool negative, std::string_view digits, int exponent) {
  const std::string text = fmt::format("{}e{}", digits, exponent);
  double value = 0;
  fast_float::from_chars(text.data(), text.data() + text.size(), value);
  return negative ? -value : value;
}

double Decimal::to_double() const {
  // Both operands are exact, so the one operation rounds correctly.
  constexpr int kLargestExactPower = 22;
  if (magnitude_of(*this) < (std::uint64_t{1} << 53) && std::abs(exponent) <= kLargestExactPower) {
    const auto value = static_cast<double>(static_cast<std::int64_t>(coefficient));
    const auto scale = static_cast<double>(power_of_ten(std::abs(exponent)));
    return exponent < 0 ? value / scale : value * scale;
  }
  return digits_to_double(coefficient < 0, fmt::format("{}", magnitude_of(*this)), exponent);
}

std::optional<__int128_t> Decimal::to_integer() const {
  const auto most = static_cast<__int128_t>(power_of_ten(kMaxDigits - 1));
  __int128_t value = coefficient;
  std::int32_t left = value == 0 ? 0 : exponent;
  for (; left < 0 && value % 10 == 0; ++left) value /= 10;
  for (; left > 0 && value < most && value > -most; --left) value *= 10;
  return left == 0 ? std::optional(value) : std::nullopt;
}

std::string Decimal::to_string() const {
  return digits_to_string(coefficient < 0, fmt::format("{}", magnitude_of(*this)), exponent);
}

std::weak_ordering Decimal::compare(const Decimal& left, const Decimal& right) {
  if (left.coefficient == 0 || right.coefficient == 0 || (left.coefficient < 0) != (right.coefficient < 0)) {
    return left.coefficient <=> right.coefficient;
  }
  const int left_whole = count_digits(magnitude_of(left)) + left.exponent;
  const int right_whole = count_digits(magnitude_of(right)) + right.exponent;
  if (left_whole != right_whole) {
    return left.coefficient > 0 ? left_whole <=> right_whole : right_whole <=> left_whole;
  }
  // The leading digits have the same weight, so the shorter coefficient can take the other's length.
  const int lowest = std::min(left.exponent, right.exponent);
  const auto scaled = [lowest](const Decimal& number) {
    return number.coefficient * static_cast<__int128_t>(power_of_ten(number.exponent - lowest));
  };
  return scaled(left) <=> scaled(right);
}

// A positive number's key is the position of its leading digit, in one byte or in three, then its digits
// in pairs, of which only the last is even. A negative number's key is the complement.
char* Decimal::put_key(char* out) const {
  auto* const bytes = reinterpret_cast<unsigned char*>(out);
  if (coefficient == 0) {
    *bytes = kZero;
    return out + 1;
  }
  unsigned char* end = bytes;
  __uint128_t magnitude = magnitude_of(*this);
  const int digits = count_digits(magnitude);
  const int whole = digits + exponent;
  *end++ = static_cast<unsigned char>(kUnits + std::clamp(whole, -kNear, kNear));
  if (std::abs(whole) >= kNear) {
    *end++ = static_cast<unsigned char>((whole + 0x8000) >> 8);
    *end++ = static_cast<unsigned char>(whole + 0x8000);
  }
  if (digits % 2 != 0) magnitude *= 10;
  const int pairs = (digits + 1) / 2;
  if (magnitude >> 64 == 0) {
    write_pairs(static_cast<std::uint64_t>(magnitude), pairs, end);
  } else {
    write_pairs(magnitude, pairs, end);
  }
  end += pairs;
  while (end[-1] == 1) --end;
  --end[-1];
  if (coefficient < 0)
    std::for_each(bytes, end, [](unsigned char& byte) { byte = static_cast<unsigned char>(~byte); });
  return out + (end - bytes);
}

Decimal Decimal::take_key(const char*& in) {
  const int flip = static_cast<unsigned char>(*in) < kZero ? 0xFF : 0;
  const auto take = [&] { return static_cast<unsigned char>(*in++) ^ flip; };
  const int first = take();
  if (first == kZero) return {};
  Decimal number{.exponent = first - kUnits};
  if (std::abs(number.exponent) == kNear) {
    number.exponent = (take() << 8) - 0x8000;
    number.exponent += take();
  }
  for (int pair = 1; pair % 2 != 0; number.exponent -= 2) {
    pair = take();
    number.coefficient = (number.coefficient * 100) + (pair / 2);
  }
  if (flip != 0) number.coefficient = -number.coefficient;
  return number;
}

}  // namespace rankfold
