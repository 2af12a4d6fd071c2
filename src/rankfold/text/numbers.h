// Reads numbers as tables spell them: 12, -1.5e3, 1,5, 1,234.5, 1 234,5. What could be read in two ways is
// refused, never guessed.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "rankfold/base/bytes.h"
#include "rankfold/base/decimal.h"

namespace rankfold {

struct NumberStyle {
  // The decimal mark, '.' or ','.
  char mark = '.';
  // The user named the mark. Otherwise it is only the usual one for the file, and the other is accepted
  // where it cannot separate thousands.
  bool stated = false;
  // The file shows signs of the other mark, so even this one is ambiguous where it may separate thousands.
  bool doubted = false;

  bool operator==(const NumberStyle&) const = default;
};

enum class NumberStatus : std::uint8_t { kNumber, kEmpty, kNotANumber, kAmbiguous, kTooLong };

namespace detail {
NumberStatus read_plain_number(std::string_view text, NumberStyle style, Decimal& number);
}  // namespace detail

inline constexpr std::uint64_t kNotDigits = ~std::uint64_t{0};

// The value of one to eight digits, with no branch on each, or kNotDigits. Reads eight bytes.
inline std::uint64_t read_eight_digits(const char* text, std::size_t size) {
  std::uint64_t digits = (load<std::uint64_t>(text) ^ 0x3030303030303030) << (64 - (8 * size));
  const bool valid = ((digits | (digits + 0x7676767676767676)) & 0x8080808080808080) == 0;
  digits = (digits * ((10 << 8) + 1)) >> 8 & 0x00FF00FF00FF00FF;
  digits = (digits * ((100 << 16) + 1)) >> 16 & 0x0000FFFF0000FFFF;
  digits = (digits * ((std::uint64_t{10000} << 32) + 1)) >> 32;
  return valid ? digits : kNotDigits;
}

// Sets `number` if the result is kNumber. Spaces around it are ignored.
inline NumberStatus read_number(std::string_view text, NumberStyle style, Decimal& number) {
  if (text.size() - 1 < 8 && may_read_past(text.data(), 8)) {
    if (const std::uint64_t value = read_eight_digits(opaque(text.data()), text.size());
        value != kNotDigits) {
      number = {.coefficient = value, .exponent = 0};
      return NumberStatus::kNumber;
    }
  }
  return detail::read_plain_number(text, style, number);
}

// A number as programs write it: a decimal point, no spaces and no thousands separators.
std::optional<Decimal> plain_number(std::string_view text);

// Throws the BadRecord that explains `status` for a cell of `column`.
[[noreturn]] void throw_bad_number(NumberStatus status, std::string_view text, std::string_view column);

}  // namespace rankfold
