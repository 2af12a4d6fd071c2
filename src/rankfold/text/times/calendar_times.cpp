#include "rankfold/text/times/calendar_times.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <ctime>

#include "rankfold/text/ascii.h"
#include "rankfold/text/times/plain_times.h"

namespace rankfold {
namespace {

// Takes from `fewest` to `most` digits.
bool take(std::string_view& text, std::size_t fewest, std::size_t most, int& value) {
  std::size_t count = 0;
  int read = 0;
  for (; count < most && count < text.size() && is_digit(text[count]); ++count)
    read = (read * 10) + (text[count] - '0');
  if (count < fewest) return false;
  text.remove_prefix(count);
  value = read;
  return true;
}

bool take_month_name(std::string_view& text, int& month) {
  constexpr std::array<std::string_view, 12> kNames = {"january",   "february", "march",    "april",
                                                       "may",       "june",     "july",     "august",
                                                       "september", "october",  "november", "december"};
  const auto is_letter = [](char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; };
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_letter));
  const auto* found = std::ranges::find_if(
      kNames, [&](std::string_view name) { return equal_ignoring_case(word, name.substr(0, word.size())); });
  if (word.size() < 3 || found == kNames.end()) return false;
  month = static_cast<int>(found - kNames.begin()) + 1;
  text.remove_prefix(word.size());
  return true;
}

// Takes the rest of `text`: nothing, Z, UTC, GMT or an offset.
bool take_zone(std::string_view text, CalendarTime& time) {
  text = trim(text);
  if (text == "Z" || text == "z") return true;
  if (!consume(text, "UTC")) consume(text, "GMT");
  if (text.empty()) return true;
  const bool west = consume(text, "-");
  int hours = 0;
  int minutes = 0;
  if (!(west || consume(text, "+")) || !take(text, 2, 2, hours)) return false;
  if ((consume(text, ":") || !text.empty()) && !take(text, 2, 2, minutes)) return false;
  time.offset = (west ? -60 : 60) * ((hours * 60) + minutes);
  return text.empty() && hours < 24 && minutes < 60;
}

// Takes the rest of `text` after a date: nothing, or a time of day and a zone.
bool take_clock(std::string_view text, CalendarTime& time) {
  if (text.empty()) return true;
  consume(text, ",");
  if (!(consume(text, "T") || consume(text, " ") || consume(text, ":") || consume(text, "t"))) return false;
  if (!take(text, 1, 2, time.hour)) return false;
  const auto next = [&](int& value) {
    const bool colon = consume(text, ":");
    return take(text, 2, 2, value) || !colon;
  };
  if (!next(time.minute)) return false;
  const std::size_t before_seconds = text.size();
  if (!next(time.second)) return false;
  if (text.size() < before_seconds && (consume(text, ".") || consume(text, ","))) {
    time.nanosecond = take_fraction(text);
  }
  text = trim(text);
  if (const bool late = equal_ignoring_case(text.substr(0, 2), "pm");
      late || equal_ignoring_case(text.substr(0, 2), "am")) {
    if (time.hour > 12) return false;
    time.hour = (time.hour % 12) + (late ? 12 : 0);
    text.remove_prefix(2);
  }
  return take_zone(text, time);
}

// 2004-05-29, 2004/05/29, 2004-05 and 20040529T062010.
std::optional<CalendarTime> read_year_first(std::string_view text) {
  CalendarTime time;
  if (!take(text, 4, 4, time.year) || text.empty()) return std::nullopt;
  const std::string_view separator = text.substr(0, 1);
  bool read = false;
  if (separator == "-" || separator == "/" || separator == ".") {
    read = consume(text, separator) && take(text, separator == "." ? 2 : 1, 2, time.month) &&
           ((text.empty() && separator == "-") || (consume(text, separator) && take(text, 1, 2, time.day)));
  } else {
    read = take(text, 2, 2, time.month) && take(text, 2, 2, time.day) && text.starts_with('T');
  }
  return read && take_clock(text, time) ? std::optional(time) : std::nullopt;
}

// 29/May/2004, 29 May 2004 and 29.05.2004. With slashes or dashes between numbers, the month may be first.
std::optional<CalendarTime> read_day_first(std::string_view text) {
  CalendarTime time;
  if (!take(text, 1, 2, time.day) || text.empty()) return std::nullopt;
  const std::string_view separator = text.substr(0, 1);
  const bool read =
      separator.find_first_of("/-. ") == 0 && consume(text, separator) &&
      (take_month_name(text, time.month) || (separator == "." && take(text, 1, 2, time.month))) &&
      consume(text, separator) && take(text, 4, 4, time.year) && take_clock(text, time);
  return read ? std::optional(time) : std::nullopt;
}

// May 29, 2004, and May 29 06:20:10 +0000 2004 as in tweets and from `date`.
std::optional<CalendarTime> read_month_first(std::string_view text) {
  CalendarTime time;
  if (!take_month_name(text, time.month)) return std::nullopt;
  text = trim(text);
  if (!take(text, 1, 2, time.day)) return std::nullopt;
  consume(text, ",");
  if (std::string_view rest = trim(text); take(rest, 4, 4, time.year)) {
    return take_clock(rest, time) ? std::optional(time) : std::nullopt;
  }
  const std::size_t last = text.rfind(' ');
  std::string_view year = text.substr(last + 1);
  const bool read = take(year, 4, 4, time.year) && year.empty() && take_clock(text.substr(0, last), time);
  return read ? std::optional(time) : std::nullopt;
}

}  // namespace

bool CalendarTime::valid() const {
  return year >= 0 && year <= 9999 && (std::chrono::year(year) / month / day).ok() && minute < 60 &&
         second <= 60 && (hour < 24 || (hour == 24 && minute == 0 && second == 0));
}

Instant CalendarTime::instant() const {
  const int since_midnight = (hour * 3600) + (minute * 60) + std::min(second, 59);
  return {seconds_at(std::chrono::year(year) / month / day) + since_midnight - offset, nanosecond};
}

std::optional<CalendarTime> read_spelled(std::string_view text) {
  if (text.size() > 2 && text.front() == '[' && text.back() == ']') text = text.substr(1, text.size() - 2);
  const std::size_t digits = count_leading_digits(text);
  if (digits > 0) return digits >= 4 ? read_year_first(text) : read_day_first(text);
  for (const std::string_view weekday : {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}) {
    if (text.starts_with(weekday)) text = trim(text.substr(std::min(text.find(' '), text.size())));
  }
  return count_leading_digits(text) > 0 ? read_day_first(text) : read_month_first(text);
}

std::optional<CalendarTime> read_packed(std::string_view digits, std::size_t year_digits) {
  CalendarTime time;
  take(digits, year_digits, year_digits, time.year);
  if (year_digits == 2) time.year += 2000;
  if (time.year < 1900 || time.year >= 2100) return std::nullopt;
  for (int* part : {&time.month, &time.day, &time.hour, &time.minute, &time.second})
    take(digits, 2, 2, *part);
  return time.valid() ? std::optional(time) : std::nullopt;
}

std::optional<CalendarTime> read_with_pattern(std::string_view text, const std::string& pattern) {
  std::array<char, kLongestTime + 1> terminated{};
  text.copy(terminated.data(), kLongestTime);
  std::tm parts{};
  parts.tm_year = 70;
  parts.tm_mday = 1;
  const char* rest = strptime(terminated.data(), pattern.c_str(), &parts);
  int nanosecond = 0;
  if (const std::size_t cut = std::strlen(pattern.c_str()); rest != nullptr && cut < pattern.size()) {
    std::string_view fraction = rest;
    nanosecond = take_fraction(fraction);
    rest = strptime(rest + count_leading_digits(rest), &pattern[cut + 1], &parts);
  }
  if (rest != &terminated[text.size()]) return std::nullopt;
  const CalendarTime time{.year = parts.tm_year + 1900,
                          .month = parts.tm_mon + 1,
                          .day = parts.tm_mday,
                          .hour = parts.tm_hour,
                          .minute = parts.tm_min,
                          .second = parts.tm_sec,
                          .nanosecond = nanosecond,
                          .offset = static_cast<int>(parts.tm_gmtoff)};
  // %Y takes the 04 of 29/05/04 as the year 4.
  return time.year >= 100 ? std::optional(time) : std::nullopt;
}

int take_fraction(std::string_view& text) {
  const std::size_t digits = count_leading_digits(text);
  int billionths = 0;
  for (std::size_t i = 0; i < 9; ++i) billionths = (billionths * 10) + (i < digits ? text[i] - '0' : 0);
  text.remove_prefix(digits);
  return billionths;
}

}  // namespace rankfold
