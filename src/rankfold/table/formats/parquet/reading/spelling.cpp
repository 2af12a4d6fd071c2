#include "rankfold/table/formats/parquet/reading/spelling.h"

#include <fmt/compile.h>

#include <algorithm>
#include <chrono>
#include <string>

#include "rankfold/base/bytes.h"

namespace rankfold::parquet::reading {
namespace {

char* put_pair(char* out, std::uint64_t number) {
  return store(store(out, static_cast<char>('0' + (number / 10))), static_cast<char>('0' + (number % 10)));
}

char* put_fraction(char* out, std::uint32_t nanoseconds) {
  if (nanoseconds == 0) return out;
  out = store(store(out, '.'), static_cast<char>('0' + (nanoseconds / 100'000'000)));
  for (const std::uint32_t unit : {1'000'000U, 10'000U, 100U, 1U})
    out = put_pair(out, nanoseconds / unit % 100);
  while (out[-1] == '0') --out;
  return out;
}

}  // namespace

char* put_date(char* out, std::int64_t days) {
  // The calendar repeats after 400 years, and std::chrono's ends with the year 32767.
  constexpr std::int64_t kDaysIn400Years = 146'097;
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days % kDaysIn400Years))};
  const std::int64_t year = static_cast<int>(date.year()) + (days / kDaysIn400Years * 400);
  const auto digits = static_cast<std::uint64_t>(year);
  out = has_four_digit_year(days) ? put_pair(put_pair(out, digits / 100), digits % 100)
                                  : fmt::format_to(out, "{:+05}", year);
  out = put_pair(store(out, '-'), static_cast<unsigned>(date.month()));
  return put_pair(store(out, '-'), static_cast<unsigned>(date.day()));
}

char* put_clock(char* out, std::uint64_t seconds, std::uint32_t nanoseconds) {
  out = store(put_pair(out, seconds / 3600), ':');
  out = store(put_pair(out, seconds / 60 % 60), ':');
  return put_fraction(put_pair(out, seconds % 60), nanoseconds);
}

char* put_hexadecimal(char* out, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const char c : bytes) {
    const auto byte = static_cast<std::uint8_t>(c);
    out = store(store(out, kDigits[byte / 16]), kDigits[byte % 16]);
  }
  return out;
}

char* put_uuid(char* out, const char* bytes) {
  for (const std::size_t size : {4U, 2U, 2U, 2U, 6U}) {
    out = store(put_hexadecimal(out, {bytes, size}), '-');
    bytes += size;
  }
  return out - 1;
}

char* put_interval(char* out, const char* bytes) {
  const auto milliseconds = load<std::uint32_t>(bytes + 8);
  out = fmt::format_to(out, "P{}M{}DT{}", load<std::uint32_t>(bytes), load<std::uint32_t>(bytes + 4),
                       milliseconds / 1000);
  return store(put_fraction(out, milliseconds % 1000 * 1'000'000), 'S');
}

char* put_decimal(char* out, std::string_view coefficient, std::size_t scale) {
  const bool is_negative = (coefficient.front() & 0x80) != 0;
  std::string magnitude(coefficient);
  if (is_negative) {
    unsigned carry = 1;
    for (auto byte = magnitude.rbegin(); byte != magnitude.rend(); ++byte, carry >>= 8)
      *byte = static_cast<char>(carry += 0xFFU - static_cast<std::uint8_t>(*byte));
    out = store(out, '-');
  }
  // Each long division gives 16 digits, the lowest first.
  constexpr std::uint64_t kDivisor = 10'000'000'000'000'000;
  std::string digits;
  while (magnitude.find_first_not_of('\0') != std::string::npos) {
    std::uint64_t remainder = 0;
    for (char& byte : magnitude) {
      remainder = (remainder << 8) | static_cast<std::uint8_t>(byte);
      byte = static_cast<char>(remainder / kDivisor);
      remainder %= kDivisor;
    }
    for (int i = 0; i < 16; ++i, remainder /= 10) digits.push_back(static_cast<char>('0' + (remainder % 10)));
  }
  digits.resize(std::max(digits.find_last_not_of('0') + 1, scale + 1), '0');
  if (scale > 0) digits.insert(scale, 1, '.');
  return std::ranges::reverse_copy(digits, out).out;
}

}  // namespace rankfold::parquet::reading
