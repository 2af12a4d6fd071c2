// Reads numbers as tables spell them: 12, -1.5e3, 1,5, 1,234.5, 1 234,5. What could be read in two ways is
// refused, never guessed.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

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
NumberStatus read_any_number(std::string_view text, NumberStyle style, Decimal& number);
}  // namespace detail

// Sets `number` if the result is kNumber. Spaces around it are ignored.
inline NumberStatus read_number(std::string_view text, NumberStyle style, Decimal& number) {
  constexpr std::size_t kFitsIn64Bits = 18;
  if (text.empty()) return NumberStatus::kEmpty;
  if (text.size() > kFitsIn64Bits) return detail::read_any_number(text, style, number);
  const std::size_t first = text[0] == '-' && text.size() > 1 ? 1 : 0;
  std::int64_t value = 0;
  std::size_t fraction = 0;
  for (std::size_t i = first; i < text.size(); ++i) {
    if (const auto digit = static_cast<unsigned char>(text[i] - '0'); digit < 10) {
      value = (value * 10) + digit;
    } else if (text[i] == style.mark && fraction == 0 && i + 1 < text.size()) {
      fraction = text.size() - i - 1;
    } else {
      return detail::read_any_number(text, style, number);
    }
  }
  if (fraction == 3 && style.doubted) return detail::read_any_number(text, style, number);
  number = {.coefficient = first != 0 ? -value : value, .exponent = -static_cast<std::int32_t>(fraction)};
  return NumberStatus::kNumber;
}

// A number as programs write it: a decimal point, no spaces and no thousands separators.
std::optional<Decimal> plain_number(std::string_view text);

// Throws the BadRecord that explains `status` for a cell of `column`.
[[noreturn]] void throw_bad_number(NumberStatus status, std::string_view text, std::string_view column);

}  // namespace rankfold
