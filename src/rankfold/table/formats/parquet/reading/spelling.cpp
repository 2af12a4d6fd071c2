#include "rankfold/table/formats/parquet/reading/spelling.h"

#include <fmt/compile.h>

#include <algorithm>
#include <string>

#include "rankfold/base/bytes.h"
#include "rankfold/table/cell.h"
#include "rankfold/text/times/plain_times.h"

namespace rankfold::parquet::reading {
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

char* put_wide_decimal(char* out, std::string_view coefficient, std::size_t scale) {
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
  digits.resize(digits.find_last_not_of('0') + 1);
  std::ranges::reverse(digits);
  return put_with_point(out, digits, scale);
}

}  // namespace rankfold::parquet::reading
