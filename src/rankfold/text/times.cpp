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
#include "rankfold/text/plain_times.h"

namespace rankfold {
namespace {

namespace chrono = std::chrono;

constexpr std::size_t kLongestTime = 100;
constexpr int kNanosecondsPerSecond = 1'000'000'000;

struct UnixUnit {
  std::string_view format;
  std::string_view name;
  std::int64_t per_second;
};
constexpr std::array<UnixUnit, 4> kUnixUnits = {{{"unix", "seconds", 1},
                                                 {"unix-ms", "milliseconds", 1'000},
                                                 {"unix-us", "microseconds", 1'000'000},
                                                 {"unix-ns", "nanoseconds", kNanosecondsPerSecond}}};

struct Time {
  int year = 1970;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int nanosecond = 0;
  int offset = 0;  // Seconds east of UTC.

  chrono::year_month_day date() const { return chrono::year(year) / month / day; }
  // Allows a leap second, and 24:00:00 for the end of a day.
  bool valid() const {
    return year >= 0 && year <= 9999 && date().ok() && minute < 60 && second <= 60 &&
           (hour < 24 || (hour == 24 && minute == 0 && second == 0));
  }
  std::int64_t unix_seconds() const {
    return seconds_at(date()) + (hour * 3600) + (minute * 60) + second - offset;
  }
};

std::optional<Time> from_unix(std::int64_t seconds, int nanosecond = 0) {
  if (!has_four_digit_year(seconds)) return std::nullopt;
  const chrono::sys_seconds instant{chrono::seconds(seconds)};
  const auto midnight = chrono::floor<chrono::days>(instant);
  const chrono::year_month_day date(midnight);
  const auto rest = static_cast<int>((instant - midnight).count());
  return Time{.year = static_cast<int>(date.year()),
              .month = static_cast<int>(static_cast<unsigned>(date.month())),
              .day = static_cast<int>(static_cast<unsigned>(date.day())),
              .hour = rest / 3600,
              .minute = rest / 60 % 60,
              .second = rest % 60,
              .nanosecond = nanosecond};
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

// Takes the digits of a fraction, and returns its billionths.
int take_fraction(std::string_view& text) {
  const std::size_t digits = count_leading_digits(text);
  int billionths = 0;
  for (std::size_t i = 0; i < 9; ++i) billionths = (billionths * 10) + (i < digits ? text[i] - '0' : 0);
  text.remove_prefix(digits);
  return billionths;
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

// Digits as a year, month, day and perhaps more, if that is a time from 1900 to 2099.
std::optional<Time> read_packed(std::string_view digits, std::size_t year_digits = 4) {
  Time time;
  take(digits, year_digits, year_digits, time.year);
  if (year_digits == 2) time.year += 2000;
  if (time.year < 1900 || time.year >= 2100) return std::nullopt;
  for (int* part : {&time.month, &time.day, &time.hour, &time.minute, &time.second})
    take(digits, 2, 2, *part);
  return time.valid() ? std::optional(time) : std::nullopt;
}

// What else a bare number is likely to be, if not a Unix time.
std::string_view other_meaning(std::string_view digits) {
  switch (digits.size()) {
    case 4:
      return digits >= "1900" && digits < "2100" ? "a year (%Y)" : "";
    case 5:
      return digits >= "20000" && digits < "60000" ? "a spreadsheet's day number" : "";
    case 6:
      return read_packed(digits, 2) ? "a date (%y%m%d)" : "";
    case 8:
      return read_packed(digits) ? "a date (%Y%m%d)" : "";
    case 10:
      if (read_packed(digits)) return "a date and hour (%Y%m%d%H)";
      // As Unix times, the smaller ones are those of 2001 to 2033.
      return digits[0] != '1' && read_packed(digits, 2) ? "a date and time (%y%m%d%H%M)" : "";
    case 12:
      if (read_packed(digits)) return "a date and time (%Y%m%d%H%M)";
      return read_packed(digits, 2) ? "a date and time (%y%m%d%H%M%S)" : "";
    default:
      return {};
  }
}

// Digits, with perhaps a minus and a fraction.
struct BareNumber {
  bool is_negative = false;
  std::string_view digits;
  std::int64_t whole = 0;
  int billionths = 0;
};

std::optional<BareNumber> read_bare_number(std::string_view text) {
  BareNumber number;
  number.is_negative = consume(text, "-");
  number.digits = text.substr(0, count_leading_digits(text));
  text.remove_prefix(number.digits.size());
  if (consume(text, ".") || consume(text, ",")) number.billionths = take_fraction(text);
  const char* const first = number.digits.data();
  if (!text.empty() || std::from_chars(first, first + number.digits.size(), number.whole).ec != std::errc())
    return std::nullopt;
  return number;
}

// The unit in which the number is a time from 1973 to 2286, unless its digits may mean something else.
std::optional<std::size_t> unit_by_size(const BareNumber& number) {
  const std::size_t size = number.digits.size();
  if (size < 9 || size % 3 == 2 || number.digits[0] == '0' || !other_meaning(number.digits).empty())
    return std::nullopt;
  return (size - 9) / 3;
}

std::optional<Time> read_unix(const BareNumber& number, std::int64_t per_second) {
  const std::int64_t seconds = number.whole / per_second;
  const auto nanosecond = static_cast<int>(
      (number.whole % per_second * (kNanosecondsPerSecond / per_second)) + (number.billionths / per_second));
  if (!number.is_negative) return from_unix(seconds, nanosecond);
  return nanosecond == 0 ? from_unix(-seconds) : from_unix(-seconds - 1, kNanosecondsPerSecond - nanosecond);
}

std::optional<Time> read_with_pattern(std::string_view text, const std::string& pattern) {
  std::array<char, kLongestTime + 1> terminated{};
  text.copy(terminated.data(), kLongestTime);
  std::tm parts{};
  parts.tm_year = 70;
  parts.tm_mday = 1;
  const char* rest = strptime(terminated.data(), pattern.c_str(), &parts);
  int nanosecond = 0;
  // The constructor has cut the pattern at %f.
  if (const std::size_t cut = std::strlen(pattern.c_str()); rest != nullptr && cut < pattern.size()) {
    std::string_view fraction = rest;
    nanosecond = take_fraction(fraction);
    rest = strptime(rest + count_leading_digits(rest), &pattern[cut + 1], &parts);
  }
  if (rest != &terminated[text.size()]) return std::nullopt;
  const Time time{.year = parts.tm_year + 1900,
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

std::string Instant::to_string() const {
  const auto time = chrono::seconds(has_four_digit_year(seconds) ? seconds : 0);
  const auto days = chrono::floor<chrono::days>(time);
  std::array<char, 32> text{};
  char* const end =
      put_clock(store(put_date(text.data(), days.count()), 'T'),
                static_cast<std::uint64_t>((time - days).count()), static_cast<std::uint32_t>(nanoseconds));
  return {text.data(), store(end, 'Z')};
}

struct TimeReader::Parts : Time {};

TimeReader::TimeReader(std::string format) : pattern_(std::move(format)) {
  if (const auto* unit = std::ranges::find(kUnixUnits, pattern_, &UnixUnit::format);
      unit != kUnixUnits.end()) {
    unit_ = static_cast<std::size_t>(unit - kUnixUnits.begin());
    pattern_.clear();
  }
  if (!pattern_.empty() && pattern_.find('%') == std::string::npos) {
    throw UsageError(
        fmt::format("--time-format {} is not a strptime pattern. Write it like '%d/%m/%Y %H:%M', or give "
                    "unix, unix-ms, unix-us or unix-ns.",
                    excerpt(pattern_)));
  }
  if (pattern_.find("%Z") != std::string::npos) {
    throw UsageError(
        "--time-format cannot use %Z: zone names are ambiguous. Use %z for an offset, or write UTC.");
  }
  if (const std::size_t at = pattern_.find("%f"); at != std::string::npos) pattern_.replace(at, 2, 1, '\0');
}

std::optional<TimeReader::Parts> TimeReader::parse(std::string_view text) const {
  text = trim(text);
  if (text.size() > kLongestTime) return std::nullopt;
  std::optional<Time> time;
  if (!pattern_.empty()) {
    time = read_with_pattern(text, pattern_);
  } else if (const std::optional<BareNumber> number = read_bare_number(text)) {
    if (unit_) {
      time = read_unix(*number, kUnixUnits.at(*unit_).per_second);
    } else if (const std::optional<std::size_t> unit = unit_by_size(*number)) {
      time = read_unix(*number, kUnixUnits.at(*unit).per_second);
      units_seen_.at(*unit) = std::min(units_seen_.at(*unit), static_cast<std::uint64_t>(number->whole));
    } else if (number->digits.size() == 14 && !number->is_negative) {
      time = read_packed(number->digits);
      if (time) time->nanosecond = number->billionths;
    }
  }
  if (!time && !may_contradict(pattern_, text)) time = read_spelled(text);
  if (!time || !time->valid()) return std::nullopt;
  // A leap second stays in its minute.
  time->second = std::min(time->second, 59);
  return Parts{*time};
}

std::optional<Instant> TimeReader::read(std::string_view text) const {
  if (Instant plain; pattern_.empty() && read_plain_time(text, plain)) return plain;
  const std::optional<Parts> time = parse(text);
  if (!time) return std::nullopt;
  const Instant instant{time->unix_seconds(), time->nanosecond};
  return has_four_digit_year(instant.seconds) ? std::optional(instant) : std::nullopt;
}

std::string_view TimeReader::to_utc(std::string_view text, UtcText& scratch) const {
  if (pattern_.empty() && has_utc_form(text)) return text;
  std::optional<Time> time = parse(text);
  if (time && (time->offset != 0 || time->hour == 24)) time = from_unix(time->unix_seconds());
  return time ? write(*time, scratch) : std::string_view();
}

void TimeReader::throw_bad_time(std::string_view text, std::string_view column) const {
  const std::string cell = fmt::format("{} in column {}", excerpt(text), column);
  if (!pattern_.empty() || unit_) {
    throw BadRecord(cell + " is not a time that matches --time-format",
                    "Fix the cell or the format, name the cell with --na if it stands for a missing time");
  }
  text = trim(text);
  if (const std::optional<BareNumber> number = read_bare_number(text)) {
    const std::string_view meaning = other_meaning(number->digits);
    throw BadRecord(fmt::format("{} is ambiguous: it may be {} or a Unix time", cell,
                                meaning.empty() ? "a date in digits" : meaning),
                    "Give --time-format a strptime pattern, or unix, unix-ms, unix-us or unix-ns");
  }
  const std::size_t digits = count_leading_digits(text);
  const std::string_view rest = text.substr(digits);
  if ((digits == 1 || digits == 2) && rest.size() > 1 && (rest[0] == '/' || rest[0] == '-') &&
      is_digit(rest[1])) {
    throw BadRecord(
        cell + " is ambiguous: such dates have the day or the month first",
        fmt::format("Give a pattern such as --time-format '%d{0}%m{0}%Y' or '%m{0}%d{0}%Y'", rest[0]));
  }
  throw BadRecord(
      cell + " is not a time",
      "Give its strptime pattern with --time-format, name it with --na if it stands for a missing time");
}

void TimeReader::require_one_unit(const UnitsSeen& seen, std::string_view path, std::string_view column) {
  if (std::ranges::count(seen, kNone) + 1 >= std::ssize(seen)) return;
  std::string examples;
  std::string formats;
  for (std::size_t unit = 0; unit < seen.size(); ++unit) {
    if (seen[unit] == kNone) continue;
    examples +=
        fmt::format("{}{} ({})", examples.empty() ? "" : " and ", kUnixUnits.at(unit).name, seen[unit]);
    formats += fmt::format("{}{}", formats.empty() ? "" : " or ", kUnixUnits.at(unit).format);
  }
  throw Error(
      fmt::format("{}: the Unix times in column {} look like {}, but a column has one unit. Name it with "
                  "--time-format {}, or fix the cells that have another.",
                  path, column, examples, formats));
}

}  // namespace rankfold
