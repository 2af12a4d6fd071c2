// The text of values that Parquet stores as numbers. Each function returns the end of what it wrote.
#pragma once

#include <cstddef>
#include <string_view>

namespace rankfold::parquet::reading {

// For a date, a time, a UUID or an interval.
inline constexpr std::size_t kLongestSpelling = 48;

char* put_hexadecimal(char* out, std::string_view bytes);
char* put_uuid(char* out, const char* bytes);
// From months, days and milliseconds: P14M3DT0.5S.
char* put_interval(char* out, const char* bytes);
// For a coefficient in two's complement with its highest byte first. Writes at most 3 bytes for each of
// those, and `scale` + 3 more.
char* put_wide_decimal(char* out, std::string_view coefficient, std::size_t scale);

}  // namespace rankfold::parquet::reading
