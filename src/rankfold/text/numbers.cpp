#include "rankfold/text/numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

#include "rankfold/base/error.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/short_numbers.h"

namespace rankfold {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// The length of the thousands separator that starts `text`, or 0. `other_mark` is one as well.
std::size_t separator_length(std::string_view text, char other_mark) {
  constexpr std::array<std::string_view, 6> kSeparators = {" ", "'", "\u00A0", "\u2009", "\u202F", "\u2019"};
  if (text[0] == other_mark) return 1;
  const auto* found =
      std::ranges::find_if(kSeparators, [&](std::string_view s) { return text.starts_with(s); });
  return found == kSeparators.end() ? 0 : found->size();
}

// Digits alone, or groups of three after a first group that does not start with 0.
bool is_whole_part(std::string_view text, char other_mark) {
  std::size_t run = count_leading_digits(text);
  if (run == text.size()) return true;
  if (run == 0 || run > 3 || text[0] == '0') return false;
  const std::string_view separator = text.substr(run, separator_length(text.substr(run), other_mark));
  for (text.remove_prefix(run); !text.empty(); text.remove_prefix(run)) {
    if (separator.empty() || !consume(text, separator)) return false;
    run = count_leading_digits(text);
    if (run != 3) return false;
  }
  return true;
}

NumberStatus read_mantissa(std::string_view text, char mark, Decimal& number) {
  const std::size_t point = text.find(mark);
  const std::string_view fraction = point == kNone ? "" : text.substr(point + 1);
  const std::string_view whole = text.substr(0, point);
  if (!is_whole_part(whole, mark == '.' ? ',' : '.') || count_leading_digits(fraction) != fraction.size() ||
      (whole.empty() && fraction.empty())) {
    return NumberStatus::kNotANumber;
  }
  if (text.size() > Decimal::kMaxExponent) return NumberStatus::kTooLong;
  // Zeros wait for a later digit, so that trailing ones do not count against the limit.
  number = {};
  int digits = 0;
  int zeros = 0;
  for (const char c : text) {
    if (c == '0') {
      zeros += digits > 0 ? 1 : 0;
    } else if (is_digit(c)) {
      digits += zeros + 1;
      if (digits > Decimal::kMaxDigits) return NumberStatus::kTooLong;
      number.coefficient =
          (number.coefficient * static_cast<__int128_t>(power_of_ten(zeros + 1))) + (c - '0');
      zeros = 0;
    }
  }
  number.exponent = zeros - static_cast<int>(fraction.size());
  return NumberStatus::kNumber;
}

NumberStatus read_any_number(std::string_view text, NumberStyle style, Decimal& number) {
  text = trim(text);
  if (text.empty()) return NumberStatus::kEmpty;
  const bool negative = consume(text, "-") || consume(text, "\u2212");
  if (!negative) consume(text, "+");

  int exponent = 0;
  const auto e = static_cast<std::size_t>(
      std::ranges::find_if(text, [](char c) { return to_lower(c) == 'e'; }) - text.begin());
  if (e != text.size()) {
    std::string_view digits = text.substr(e + 1);
    const bool down = consume(digits, "-");
    if (!down) consume(digits, "+");
    if (digits.empty() || count_leading_digits(digits) != digits.size()) return NumberStatus::kNotANumber;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), exponent).ec != std::errc() ||
        exponent > Decimal::kMaxExponent) {
      exponent = 3 * Decimal::kMaxExponent;
    }
    if (down) exponent = -exponent;
    text = text.substr(0, e);
  }

  NumberStatus status = read_mantissa(text, style.mark, number);
  if (const char other = style.mark == '.' ? ',' : '.';
      !style.stated && (text.find(other) != kNone || (style.doubted && text.find(style.mark) != kNone))) {
    const NumberStatus with_usual_mark = status;
    if (Decimal alternative; read_mantissa(text, other, alternative) == NumberStatus::kNumber) {
      status = with_usual_mark == NumberStatus::kNumber ? NumberStatus::kAmbiguous : NumberStatus::kNumber;
      number = alternative;
    }
  }
  if (status != NumberStatus::kNumber) return status;
  number.exponent += exponent;
  if (negative) number.coefficient = -number.coefficient;
  return std::abs(number.exponent) > Decimal::kMaxExponent ? NumberStatus::kTooLong : status;
}

}  // namespace

// Digits with perhaps a minus and a mark take the short way.
NumberStatus detail::read_plain_number(std::string_view text, NumberStyle style, Decimal& number) {
  constexpr std::size_t kLongestPlain = 40;
  if (text.empty()) return NumberStatus::kEmpty;
  if (ShortNumber quick; read_short_number<16>(text, style.mark, quick) && !style.doubted) {
    number = {.coefficient = quick.coefficient, .exponent = -static_cast<std::int32_t>(quick.scale)};
    return NumberStatus::kNumber;
  }
  if (text.size() > kLongestPlain) return read_any_number(text, style, number);
  const std::size_t first = text[0] == '-' && text.size() > 1 ? 1 : 0;
  std::int64_t value = 0;
  std::size_t fraction = 0;
  for (std::size_t i = first; i < text.size(); ++i) {
    if (const auto digit = static_cast<unsigned char>(text[i] - '0');
        digit < 10 && value < kPowersOfTen[17]) {
      value = (value * 10) + digit;
    } else if (text[i] == style.mark && fraction == 0 && i + 1 < text.size()) {
      fraction = text.size() - i - 1;
    } else {
      return read_any_number(text, style, number);
    }
  }
  if (fraction == 3 && style.doubted) return read_any_number(text, style, number);
  number = {.coefficient = first != 0 ? -value : value, .exponent = -static_cast<std::int32_t>(fraction)};
  return NumberStatus::kNumber;
}

std::optional<Decimal> plain_number(std::string_view text) {
  Decimal number;
  if (text.find_first_not_of("0123456789+-.eE") != kNone ||
      read_number(text, {.mark = '.', .stated = true}, number) != NumberStatus::kNumber) {
    return std::nullopt;
  }
  return number;
}

void throw_bad_number(NumberStatus status, std::string_view text, std::string_view column) {
  const std::string cell = fmt::format("{} in column {}", excerpt(text), column);
  if (status == NumberStatus::kAmbiguous) {
    throw BadRecord(cell + " is ambiguous: its mark may start a fraction or separate thousands",
                    "Name the decimal mark with --decimal point or --decimal comma");
  }
  if (status == NumberStatus::kTooLong) {
    throw BadRecord(fmt::format("{} has more than {} digits, or an exponent beyond {}", cell,
                                Decimal::kMaxDigits, Decimal::kMaxExponent),
                    "Round it");
  }
  throw BadRecord(cell + " is not a number",
                  "Fix the cell, name it with --na if it stands for a missing number");
}

}  // namespace rankfold
