#include "rankfold/text/times/times.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

#include "rankfold/base/error.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/times/calendar_times.h"
#include "rankfold/text/times/plain_times.h"

namespace rankfold {
namespace {

namespace chrono = std::chrono;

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

Instant unix_instant(const BareNumber& number, std::size_t unit) {
  const std::int64_t per_second = kUnixUnits.at(unit).per_second;
  const std::int64_t seconds = number.whole / per_second;
  const auto nanoseconds = static_cast<int>(
      (number.whole % per_second * (kNanosecondsPerSecond / per_second)) + (number.billionths / per_second));
  if (!number.is_negative) return {seconds, nanoseconds};
  return nanoseconds == 0 ? Instant{-seconds} : Instant{-seconds - 1, kNanosecondsPerSecond - nanoseconds};
}

char* put_utc(char* out, Instant time) {
  const chrono::seconds seconds(time.seconds);
  const auto days = chrono::floor<chrono::days>(seconds);
  out = store(put_date(out, days.count()), 'T');
  return store(put_clock(out, static_cast<std::uint64_t>((seconds - days).count()),
                         static_cast<std::uint32_t>(time.nanoseconds)),
               'Z');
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

}  // namespace

std::string Instant::to_string() const {
  std::array<char, 32> text{};
  return {text.data(), put_utc(text.data(), {has_four_digit_year(seconds) ? seconds : 0, nanoseconds})};
}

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

std::optional<Instant> TimeReader::parse(std::string_view text) const {
  text = trim(text);
  if (text.size() > kLongestTime) return std::nullopt;
  std::optional<CalendarTime> time;
  if (!pattern_.empty()) {
    time = read_with_pattern(text, pattern_);
  } else if (const std::optional<BareNumber> number = read_bare_number(text)) {
    if (unit_) return unix_instant(*number, *unit_);
    if (const std::optional<std::size_t> unit = unit_by_size(*number)) {
      units_seen_.at(*unit) = std::min(units_seen_.at(*unit), static_cast<std::uint64_t>(number->whole));
      return unix_instant(*number, *unit);
    }
    if (number->digits.size() == 14 && !number->is_negative) time = read_packed(number->digits);
    if (time) time->nanosecond = number->billionths;
  }
  if (!time && !may_contradict(pattern_, text)) time = read_spelled(text);
  return time && time->valid() ? std::optional(time->instant()) : std::nullopt;
}

std::optional<Instant> TimeReader::read(std::string_view text) const {
  if (Instant plain; pattern_.empty() && read_plain_time(text, plain)) return plain;
  const std::optional<Instant> time = parse(text);
  return time && has_four_digit_year(time->seconds) ? time : std::nullopt;
}

std::string_view TimeReader::to_utc(std::string_view text, UtcText& scratch) const {
  if (pattern_.empty() && has_utc_form(text)) return text;
  const std::optional<Instant> time = read(text);
  if (!time) return {};
  return {scratch.data(), put_utc(scratch.data(), {.seconds = time->seconds})};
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
