// Most dates and times in tables are spelled as rankfold writes them. These write such texts, and read them
// inline, eight bytes at a step.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

#include "rankfold/base/bytes.h"
#include "rankfold/text/times/times.h"

namespace rankfold {

inline constexpr std::string_view kUtcForm = "0000-00-00T00:00:00Z";
inline constexpr std::size_t kPlainDateSize = 10;
inline constexpr std::int64_t kSecondsPerDay = 86400;

constexpr std::int64_t seconds_at(std::chrono::year_month_day day) {
  return std::chrono::sys_days(day).time_since_epoch().count() * kSecondsPerDay;
}

constexpr bool has_four_digit_year(std::int64_t seconds) {
  return seconds >= seconds_at(std::chrono::year(0) / 1 / 1) &&
         seconds < seconds_at(std::chrono::year(10000) / 1 / 1);
}

namespace detail {

// Whether the eight bytes at each of these places have kUtcForm's marks, and digits between them.
template <std::size_t... kAt>
[[gnu::always_inline]] inline bool fits_utc_form(std::string_view text) {
  // After the exclusive or, a digit is at most 9 and any other byte is 0; adding the room sets the top bit
  // of a byte that is more.
  constexpr std::string_view kRoom = "vvvv\x7Fvv\x7Fvv\x7Fvv\x7Fvv\x7Fvv\x7F";
  const auto excess = [&](std::size_t at) {
    const std::uint64_t difference = load<std::uint64_t>(&text[at]) ^ load<std::uint64_t>(&kUtcForm[at]);
    return difference | (difference + load<std::uint64_t>(&kRoom[at]));
  };
  return ((excess(kAt) | ...) & 0x8080808080808080) == 0;
}

inline int digit_pair(std::string_view text, std::size_t at) {
  return ((text[at] - '0') * 10) + (text[at + 1] - '0');
}

[[gnu::always_inline]] inline std::chrono::year_month_day date_at_start(std::string_view text) {
  return std::chrono::year((digit_pair(text, 0) * 100) + digit_pair(text, 2)) / digit_pair(text, 5) /
         digit_pair(text, 8);
}

[[gnu::always_inline]] inline bool starts_with_real_date(std::string_view text) {
  // Only the 29th of February needs its year.
  static constexpr std::array kDays{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  const auto month = static_cast<std::size_t>(digit_pair(text, 5) - 1);
  const int day = digit_pair(text, 8);
  return (month < kDays.size() && day >= 1 && day <= kDays[month]) || date_at_start(text).ok();
}

[[gnu::always_inline]] inline bool starts_with_real_time(std::string_view text) {
  return digit_pair(text, 11) < 24 && digit_pair(text, 14) < 60 && digit_pair(text, 17) < 60 &&
         starts_with_real_date(text);
}

// The seconds since midnight.
[[gnu::always_inline]] inline int clock_of(std::string_view text) {
  return (digit_pair(text, 11) * 3600) + (digit_pair(text, 14) * 60) + digit_pair(text, 17);
}

inline char* put_digit_pair(char* out, std::uint64_t number) {
  return store(store(out, static_cast<char>('0' + (number / 10))), static_cast<char>('0' + (number % 10)));
}

char* put_signed_year(char* out, std::int64_t year);

}  // namespace detail

// As 2004-05-29.
[[gnu::always_inline]] inline bool has_date_form(std::string_view text) {
  return text.size() == kPlainDateSize && detail::fits_utc_form<0, 2>(text) &&
         detail::starts_with_real_date(text);
}

// As 2004-05-29T06:20:10Z.
[[gnu::always_inline]] inline bool has_utc_form(std::string_view text) {
  return text.size() == kUtcForm.size() && detail::fits_utc_form<0, 8, 12>(text) &&
         detail::starts_with_real_time(text);
}

// Sets `time` if the text has either form.
[[gnu::always_inline]] inline bool read_plain_time(std::string_view text, Instant& time) {
  const bool is_date = has_date_form(text);
  if (!is_date && !has_utc_form(text)) return false;
  time = {.seconds = seconds_at(detail::date_at_start(text)) + (is_date ? 0 : detail::clock_of(text))};
  return true;
}

// Since 1970, if the text is spelled as 2004-05-29.
[[gnu::always_inline]] inline std::optional<std::int64_t> written_days(std::string_view text) {
  if (!has_date_form(text)) return std::nullopt;
  return std::chrono::sys_days(detail::date_at_start(text)).time_since_epoch().count();
}

// Since 1970, if the text starts as 2004-05-29T06:20:10 and ends in Z. Any fraction is not looked at.
[[gnu::always_inline]] inline std::optional<std::int64_t> leading_seconds(std::string_view text) {
  if (text.size() < kUtcForm.size() || !text.ends_with('Z') || !detail::fits_utc_form<0, 8, 11>(text) ||
      !detail::starts_with_real_time(text))
    return std::nullopt;
  return seconds_at(detail::date_at_start(text)) + detail::clock_of(text);
}

// As 2004-05-29T06:20:10Z, with up to nine digits of a fraction before the Z.
bool is_written_time(std::string_view text);

// Each of these returns the end of what it wrote.

// For so many days after 1970 began. A year outside 0 to 9999 has a sign, as in ISO 8601.
inline char* put_date(char* out, std::int64_t days) {
  using detail::put_digit_pair;
  // The calendar repeats after 400 years, and std::chrono's ends with the year 32767.
  constexpr std::int64_t kDaysIn400Years = 146'097;
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days % kDaysIn400Years))};
  const std::int64_t year = static_cast<int>(date.year()) + (days / kDaysIn400Years * 400);
  const auto digits = static_cast<std::uint64_t>(year);
  out = has_four_digit_year(days * kSecondsPerDay)
            ? put_digit_pair(put_digit_pair(out, digits / 100), digits % 100)
            : detail::put_signed_year(out, year);
  out = put_digit_pair(store(out, '-'), static_cast<unsigned>(date.month()));
  return put_digit_pair(store(out, '-'), static_cast<unsigned>(date.day()));
}

// As .5, or nothing for zero. It needs room for ten bytes.
inline char* put_fraction(char* out, std::uint32_t nanoseconds) {
  if (nanoseconds == 0) return out;
  out = store(store(out, '.'), static_cast<char>('0' + (nanoseconds / 100'000'000)));
  for (const std::uint32_t unit : {1'000'000U, 10'000U, 100U, 1U})
    out = detail::put_digit_pair(out, nanoseconds / unit % 100);
  while (out[-1] == '0') --out;
  return out;
}

// As 06:20:10.5, for so long after midnight.
inline char* put_clock(char* out, std::uint64_t seconds, std::uint32_t nanoseconds) {
  using detail::put_digit_pair;
  out = store(put_digit_pair(out, seconds / 3600), ':');
  out = store(put_digit_pair(out, seconds / 60 % 60), ':');
  return put_fraction(put_digit_pair(out, seconds % 60), nanoseconds);
}

}  // namespace rankfold
