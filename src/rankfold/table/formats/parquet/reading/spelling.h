// The text of values that Parquet stores as numbers. Each function returns the end of what it wrote.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace rankfold::parquet::reading {

// For any of these but a decimal and hexadecimal digits.
inline constexpr std::size_t kLongestSpelling = 48;

// Whether a cell can have a date that is so many days after 1970 began.
constexpr bool has_four_digit_year(std::int64_t days) { return days >= -719'528 && days <= 2'932'896; }

// Another year than those has a sign, as in ISO 8601.
char* put_date(char* out, std::int64_t days);
// 06:20:10.5
char* put_clock(char* out, std::uint64_t seconds, std::uint32_t nanoseconds);
char* put_hexadecimal(char* out, std::string_view bytes);
char* put_uuid(char* out, const char* bytes);
// From months, days and milliseconds: P14M3DT0.5S.
char* put_interval(char* out, const char* bytes);
// For a coefficient in two's complement with its highest byte first. Writes at most 3 bytes for each of
// those, and `scale` + 3 more.
char* put_decimal(char* out, std::string_view coefficient, std::size_t scale);

}  // namespace rankfold::parquet::reading
