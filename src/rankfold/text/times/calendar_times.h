// Reads the times that are spelled by their year, month and day. TimeReader chooses among these readers.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "rankfold/text/times/times.h"

namespace rankfold {

inline constexpr std::size_t kLongestTime = 100;

struct CalendarTime {
  int year = 1970;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int nanosecond = 0;
  int offset = 0;  // Seconds east of UTC.

  // Allows a leap second, and 24:00:00 for the end of a day.
  bool valid() const;
  // A leap second stays in its minute.
  Instant instant() const;
};

// Any of the spellings that need no pattern. The result may not be valid().
std::optional<CalendarTime> read_spelled(std::string_view text);
// Digits as a year, month, day and perhaps more, if that is a time from 1900 to 2099.
std::optional<CalendarTime> read_packed(std::string_view digits, std::size_t year_digits = 4);
// `pattern` is for strptime, with a zero byte where a fraction of a second stands. The text has at most
// kLongestTime bytes. The result may not be valid().
std::optional<CalendarTime> read_with_pattern(std::string_view text, const std::string& pattern);

// Takes the digits of a fraction, and returns its billionths.
int take_fraction(std::string_view& text);

}  // namespace rankfold
