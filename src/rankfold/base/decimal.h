// Decimal numbers as tables hold them, without the rounding of binary floating point.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rankfold {

// coefficient × 10^exponent. Equal numbers may differ in their members: 1.0 is {10, -1}.
struct Decimal {
  static constexpr int kMaxDigits = 38;
  static constexpr int kMaxExponent = 9999;

  __int128_t coefficient = 0;
  std::int32_t exponent = 0;

  // The nearest double.
  double to_double() const;
  // Nothing unless it is whole, and has at most kMaxDigits digits.
  std::optional<__int128_t> to_integer() const;
  // The shortest exact form: 1.5, 1000, 1e+40.
  std::string to_string() const;

  // Writes at most kKeyBound bytes that compare as the numbers do, and returns their end. No key is the start
  // of another, and every key starts with a byte from 1 to 254.
  static constexpr std::size_t kKeyBound = 3 + (kMaxDigits / 2);
  char* put_key(char* out) const;
  static Decimal take_key(const char*& in);

  friend std::weak_ordering operator<=>(const Decimal& left, const Decimal& right) {
    return left.exponent == right.exponent ? left.coefficient <=> right.coefficient : compare(left, right);
  }
  friend bool operator==(const Decimal& left, const Decimal& right) { return std::is_eq(left <=> right); }

 private:
  static std::weak_ordering compare(const Decimal& left, const Decimal& right);
};

// 10^power, for a power from 0 to Decimal::kMaxDigits.
__uint128_t power_of_ten(int power);

// The number `digits` × 10^exponent, which may have any length, in the forms that Decimal gives.
std::string digits_to_string(bool negative, std::string_view digits, int exponent);
double digits_to_double(bool negative, std::string_view digits, int exponent);

}  // namespace rankfold
