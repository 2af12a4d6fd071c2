#include "rankfold/text/plain_times.h"

#include <fmt/core.h>

#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

char* put_digit_pair(char* out, std::uint64_t number) {
  return store(store(out, static_cast<char>('0' + (number / 10))), static_cast<char>('0' + (number % 10)));
}

}  // namespace

bool is_written_time(std::string_view text) {
  if (!leading_seconds(text)) return false;
  std::string_view fraction = text.substr(kUtcForm.size() - 1, text.size() - kUtcForm.size());
  return fraction.empty() || (consume(fraction, ".") && fraction.size() - 1 < 9 &&
                              count_leading_digits(fraction) == fraction.size());
}

char* put_date(char* out, std::int64_t days) {
  // The calendar repeats after 400 years, and std::chrono's ends with the year 32767.
  constexpr std::int64_t kDaysIn400Years = 146'097;
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days % kDaysIn400Years))};
  const std::int64_t year = static_cast<int>(date.year()) + (days / kDaysIn400Years * 400);
  const auto digits = static_cast<std::uint64_t>(year);
  out = has_four_digit_year(days * kSecondsPerDay)
            ? put_digit_pair(put_digit_pair(out, digits / 100), digits % 100)
            : fmt::format_to(out, "{:+05}", year);
  out = put_digit_pair(store(out, '-'), static_cast<unsigned>(date.month()));
  return put_digit_pair(store(out, '-'), static_cast<unsigned>(date.day()));
}

char* put_clock(char* out, std::uint64_t seconds, std::uint32_t nanoseconds) {
  out = store(put_digit_pair(out, seconds / 3600), ':');
  out = store(put_digit_pair(out, seconds / 60 % 60), ':');
  return put_fraction(put_digit_pair(out, seconds % 60), nanoseconds);
}

char* put_fraction(char* out, std::uint32_t nanoseconds) {
  if (nanoseconds == 0) return out;
  out = store(store(out, '.'), static_cast<char>('0' + (nanoseconds / 100'000'000)));
  for (const std::uint32_t unit : {1'000'000U, 10'000U, 100U, 1U})
    out = put_digit_pair(out, nanoseconds / unit % 100);
  while (out[-1] == '0') --out;
  return out;
}

}  // namespace rankfold
