#include "rankfold/text/times.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <optional>
#include <utility>

#include "rankfold/base/error.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

namespace chrono = std::chrono;

constexpr std::string_view kUtcForm = "0000-00-00T00:00:00Z";
constexpr std::size_t kLongestTime = 100;

struct Time {
  int year = 1970;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int offset = 0;  // Seconds east of UTC.

  chrono::year_month_day date() const { return chrono::year(year) / month / day; }
  // Allows a leap second, and 24:00:00 for the end of a day.
  bool valid() const {
    return year >= 0 && year <= 9999 && date().ok() && minute < 60 && second <= 60 &&
           (hour < 24 || (hour == 24 && minute == 0 && second == 0));
  }
  std::int64_t unix_seconds() const {
    return (chrono::sys_days(date()).time_since_epoch().count() * 86400) + (hour * 3600) + (minute * 60) +
           second - offset;
  }
};

std::optional<Time> from_unix(std::int64_t seconds) {
  if (seconds < Time{.year = 0}.unix_seconds() || seconds >= Time{.year = 10000}.unix_seconds())
    return std::nullopt;
  const chrono::sys_seconds instant{chrono::seconds(seconds)};
  const auto midnight = chrono::floor<chrono::days>(instant);
  const chrono::year_month_day date(midnight);
  const auto rest = static_cast<int>((instant - midnight).count());
  return Time{.year = static_cast<int>(date.year()),
              .month = static_cast<int>(static_cast<unsigned>(date.month())),
              .day = static_cast<int>(static_cast<unsigned>(date.day())),
              .hour = rest / 3600,
              .minute = rest / 60 % 60,
              .second = rest % 60};
}

// Most times in tables need no rewriting, so this test is eight bytes at a step.
[[gnu::always_inline]] inline bool has_utc_form(std::string_view text) {
  if (text.size() != kUtcForm.size()) return false;
  // After the exclusive or, a digit is at most 9 and any other byte is 0; adding `room` sets the top bit
  // of a byte that is more.
  constexpr std::string_view kRoom = "vvvv\x7Fvv\x7Fvv\x7Fvv\x7Fvv\x7Fvv\x7F";
  const auto load = [](std::string_view bytes, std::size_t at) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    return word;
  };
  std::uint64_t excess = 0;
  for (const std::size_t at : {0U, 8U, 12U}) {
    const std::uint64_t difference = load(text, at) ^ load(kUtcForm, at);
    excess |= difference | (difference + load(kRoom, at));
  }
  const auto pair = [&](std::size_t at) { return ((text[at] - '0') * 10) + (text[at + 1] - '0'); };
  if ((excess & 0x8080808080808080) != 0 || pair(11) >= 24 || pair(14) >= 60 || pair(17) >= 60) return false;
  // Only the 29th of February needs its year.
  constexpr std::array kDays{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  const auto month = static_cast<std::size_t>(pair(5) - 1);
  return (month < kDays.size() && pair(8) >= 1 && pair(8) <= kDays[month]) ||
         Time{.year = (pair(0) * 100) + pair(2), .month = pair(5), .day = pair(8)}.valid();
}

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
bool take_zone(std::string_view text, Time& time) {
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
bool take_clock(std::string_view text, Time& time) {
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
    text.remove_prefix(count_leading_digits(text));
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
std::optional<Time> read_year_first(std::string_view text) {
  Time time;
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
std::optional<Time> read_day_first(std::string_view text) {
  Time time;
  if (!take(text, 1, 2, time.day) || text.empty()) return std::nullopt;
  const std::string_view separator = text.substr(0, 1);
  const bool read =
      separator.find_first_of("/-. ") == 0 && consume(text, separator) &&
      (take_month_name(text, time.month) || (separator == "." && take(text, 1, 2, time.month))) &&
      consume(text, separator) && take(text, 4, 4, time.year) && take_clock(text, time);
  return read ? std::optional(time) : std::nullopt;
}

// May 29, 2004, and May 29 06:20:10 +0000 2004 as in tweets and from `date`.
std::optional<Time> read_month_first(std::string_view text) {
  Time time;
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

std::optional<Time> read_spelled(std::string_view text) {
  if (text.size() > 2 && text.front() == '[' && text.back() == ']') text = text.substr(1, text.size() - 2);
  const std::size_t digits = count_leading_digits(text);
  if (digits > 0) return digits >= 4 ? read_year_first(text) : read_day_first(text);
  for (const std::string_view weekday : {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}) {
    if (text.starts_with(weekday)) text = trim(text.substr(std::min(text.find(' '), text.size())));
  }
  return count_leading_digits(text) > 0 ? read_day_first(text) : read_month_first(text);
}

// Digits as YYYYMMDD[hhmm[ss]], if that is a time from 1900 to 2099.
std::optional<Time> read_packed(std::string_view digits) {
  Time time;
  if (digits.size() != 8 && digits.size() != 12 && digits.size() != 14) return std::nullopt;
  take(digits, 4, 4, time.year);
  for (int* part : {&time.month, &time.day, &time.hour, &time.minute, &time.second})
    take(digits, 2, 2, *part);
  return time.year >= 1900 && time.year < 2100 && time.valid() ? std::optional(time) : std::nullopt;
}

// What else a bare number is likely to be, if not a Unix time.
std::string_view other_meaning(std::string_view digits) {
  if (digits.size() == 4 && digits >= "1900" && digits < "2100") return "a year (%Y)";
  if (digits.size() == 5 && digits >= "20000" && digits < "60000") return "a spreadsheet's day number";
  if (digits.size() == 8 && read_packed(digits)) return "a date (%Y%m%d)";
  if (digits.size() == 12 && read_packed(digits)) return "a date and time (%Y%m%d%H%M)";
  return {};
}

// Seconds, or, where that would be after the year 5000, milli-, micro- or nanoseconds.
std::optional<Time> read_unix(std::string_view text) {
  const bool negative = consume(text, "-");
  const std::string_view digits = text.substr(0, count_leading_digits(text));
  std::string_view fraction = text.substr(digits.size());
  if (!consume(fraction, ".")) consume(fraction, ",");
  std::int64_t value = 0;
  if (count_leading_digits(fraction) != fraction.size() || (!negative && !other_meaning(digits).empty()) ||
      std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) {
    return std::nullopt;
  }
  if (const auto packed = read_packed(digits); packed && !negative) return packed;
  bool whole = fraction.find_first_not_of('0') == std::string_view::npos;
  for (; value >= 100'000'000'000; value /= 1000) whole = whole && value % 1000 == 0;
  return from_unix(negative ? -value - (whole ? 0 : 1) : value);
}

std::optional<Time> read_with_pattern(std::string_view text, const std::string& pattern) {
  std::array<char, kLongestTime + 1> terminated{};
  text.copy(terminated.data(), kLongestTime);
  std::tm parts{};
  parts.tm_year = 70;
  parts.tm_mday = 1;
  const char* rest = strptime(terminated.data(), pattern.c_str(), &parts);
  // The constructor has cut the pattern at %f.
  if (const std::size_t cut = std::strlen(pattern.c_str()); rest != nullptr && cut < pattern.size()) {
    rest = strptime(rest + count_leading_digits(rest), &pattern[cut + 1], &parts);
  }
  if (rest != &terminated[text.size()]) return std::nullopt;
  const Time time{.year = parts.tm_year + 1900,
                  .month = parts.tm_mon + 1,
                  .day = parts.tm_mday,
                  .hour = parts.tm_hour,
                  .minute = parts.tm_min,
                  .second = parts.tm_sec,
                  .offset = static_cast<int>(parts.tm_gmtoff)};
  // %Y takes the 04 of 29/05/04 as the year 4.
  return time.year >= 100 ? std::optional(time) : std::nullopt;
}

// Whether reading `text` without the pattern could take its day for the month that the pattern has there.
bool may_contradict(std::string_view pattern, std::string_view text) {
  const std::size_t digits = count_leading_digits(text);
  const std::size_t day = pattern.find("%d");
  const std::size_t month = pattern.find("%m");
  if (day == std::string_view::npos || month == std::string_view::npos || digits == 0) return false;
  if (digits >= 4) return pattern.find("%Y") < day && day < month;
  return month < day && text.substr(digits).starts_with('.');
}

std::string_view write(const Time& time, UtcText& out) {
  kUtcForm.copy(out.data(), out.size());
  const auto pair = [&](std::size_t at, int value) {
    out[at] = static_cast<char>('0' + (value / 10));
    out[at + 1] = static_cast<char>('0' + (value % 10));
  };
  pair(0, time.year / 100);
  pair(2, time.year % 100);
  pair(5, time.month);
  pair(8, time.day);
  pair(11, time.hour);
  pair(14, time.minute);
  pair(17, time.second);
  return {out.data(), out.size()};
}

}  // namespace

TimeReader::TimeReader(std::string pattern) : pattern_(std::move(pattern)) {
  if (!pattern_.empty() && pattern_.find('%') == std::string::npos) {
    throw UsageError(fmt::format(
        "--time-format {} is not a strptime pattern. Write it like '%d/%m/%Y %H:%M'.", excerpt(pattern_)));
  }
  if (pattern_.find("%Z") != std::string::npos) {
    throw UsageError(
        "--time-format cannot use %Z: zone names are ambiguous. Use %z for an offset, or write UTC.");
  }
  if (const std::size_t at = pattern_.find("%f"); at != std::string::npos) pattern_.replace(at, 2, 1, '\0');
}

std::string_view TimeReader::to_utc(std::string_view text, UtcText& scratch) const {
  if (pattern_.empty() && has_utc_form(text)) return text;
  text = trim(text);
  if (text.size() > kLongestTime) return {};
  std::optional<Time> time = pattern_.empty() ? read_unix(text) : read_with_pattern(text, pattern_);
  if (!time && !may_contradict(pattern_, text)) time = read_spelled(text);
  if (!time || !time->valid()) return {};
  // A leap second stays in its minute.
  time->second = std::min(time->second, 59);
  if (time->offset != 0 || time->hour == 24) time = from_unix(time->unix_seconds());
  return time ? write(*time, scratch) : std::string_view();
}

bool TimeReader::are_utc(const std::string_view* texts, std::size_t stride, std::size_t count) const {
  if (!pattern_.empty()) return false;
  for (std::size_t i = 0; i < count; ++i) {
    if (!has_utc_form(texts[i * stride])) return false;
  }
  return true;
}

void TimeReader::throw_bad_time(std::string_view text, std::string_view column) const {
  const std::string cell = fmt::format("{} in column {}", excerpt(text), column);
  if (!pattern_.empty())
    throw BadRecord(cell + " is not a time that matches --time-format", "Fix the cell or the pattern");
  text = trim(text);
  const std::size_t digits = count_leading_digits(text);
  const std::string_view rest = text.substr(digits);
  if (const std::string_view meaning = other_meaning(text.substr(0, digits));
      !meaning.empty() && rest.find_first_not_of("0123456789.,") == std::string_view::npos) {
    throw BadRecord(fmt::format("{} is ambiguous: it may be {} or a Unix time (%s)", cell, meaning),
                    "Give the pattern with --time-format, or save the column as ISO 8601 dates");
  }
  if ((digits == 1 || digits == 2) && rest.size() > 1 && (rest[0] == '/' || rest[0] == '-') &&
      is_digit(rest[1])) {
    throw BadRecord(
        cell + " is ambiguous: such dates have the day or the month first",
        fmt::format("Give a pattern such as --time-format '%d{0}%m{0}%Y' or '%m{0}%d{0}%Y'", rest[0]));
  }
  throw BadRecord(cell + " is not a time", "Give its strptime pattern with --time-format");
}

}  // namespace rankfold
