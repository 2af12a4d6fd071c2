// Reads and writes the numbers that most tables hold, with no branch on their digits. numbers.h reads all
// others.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

#include "rankfold/base/bytes.h"

namespace rankfold {

inline constexpr auto kPowersOfTen = [] {
  std::array<std::int64_t, 19> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// coefficient × 10^-scale.
struct ShortNumber {
  std::int64_t coefficient = 0;
  unsigned scale = 0;
};

namespace detail {

struct DigitRun {
  std::uint64_t value;
  std::uint64_t faults;  // Zero if it is nothing but digits and at most one mark.
  unsigned marks;        // 0 or 1.
  unsigned scale;
};

// Reads eight bytes, of which `size` count.
inline DigitRun read_digit_run(const char* text, std::size_t size, char mark) {
  const std::size_t half_shift = 32 - (4 * size);
  std::uint64_t digits = (load<std::uint64_t>(text) ^ 0x3030303030303030) << half_shift << half_shift;
  // The lowest bit of each byte that is no digit.
  const std::uint64_t others = ((digits | (digits + 0x7676767676767676)) >> 7) & 0x0101010101010101;
  const unsigned marks = others != 0 ? 1 : 0;
  digits ^= others * static_cast<std::uint8_t>(mark ^ '0');
  const std::uint64_t before = others - marks;
  const std::uint64_t faults = (others & before) | (digits & (others * 0xFF));
  // The digits before the mark move up into its place.
  digits += (digits & before) * 0xFF;
  digits = (digits * ((10 << 8) + 1)) >> 8 & 0x00FF00FF00FF00FF;
  digits = (digits * ((100 << 16) + 1)) >> 16 & 0x0000FFFF0000FFFF;
  digits = (digits * ((std::uint64_t{10000} << 32) + 1)) >> 32;
  return {digits, faults, marks,
          7 - (static_cast<unsigned>(std::countr_zero(others | std::uint64_t{1} << 56)) / 8)};
}

}  // namespace detail

// Reads a minus, if there is one, and then up to `kBytes` bytes of digits and one `mark`, which is not the
// last. Returns false for any other text. kBytes is 8 or 16.
template <std::size_t kBytes>
bool read_short_number(std::string_view text, char mark, ShortNumber& number) {
  if (text.empty() || !may_read_past(text.data(), kBytes + 1)) return false;
  const std::size_t minus = text[0] == '-' ? 1 : 0;
  const char* const first = opaque(text.data()) + minus;
  const std::size_t size = text.size() - minus;
  if (size - 1 >= kBytes) return false;
  const std::size_t head_size = kBytes > 8 && size > 8 ? size - 8 : 0;
  detail::DigitRun run = detail::read_digit_run(first + head_size, size - head_size, mark);
  run.faults |= run.marks > run.scale ? 1 : 0;
  if constexpr (kBytes > 8) {
    const detail::DigitRun head = detail::read_digit_run(first, head_size, mark);
    run.value += head.value * static_cast<std::uint64_t>(kPowersOfTen[8 - run.marks]);
    run.faults |= head.faults | (head.marks & run.marks);
    run.scale += head.scale + (8 * head.marks);
  }
  number = {static_cast<std::int64_t>((run.value ^ (0 - minus)) + minus), run.scale};
  return run.faults == 0;
}

// The largest scale whose power of ten is exact as a Float.
template <class Float>
inline constexpr unsigned kMostExactScale = sizeof(Float) == sizeof(float) ? 10 : 18;

// Whether the shortest digits of `value` are few, and are `coefficient` over `power`, which is an exact power
// of ten. No two decimals of so few digits round to the same Float, so one that rounds to `value` is its
// shortest.
template <class Float>
bool is_short_number(Float value, double power, std::int64_t& coefficient) {
  constexpr auto kLimit = static_cast<double>(kPowersOfTen[std::numeric_limits<Float>::digits10]);
  constexpr double kRounder = 0x1.8p52;
  const double shifted = (double{value} * power) + kRounder;
  const double whole = shifted - kRounder;
  coefficient = static_cast<std::int64_t>(std::bit_cast<std::uint64_t>(shifted) -
                                          std::bit_cast<std::uint64_t>(kRounder));
  return std::abs(whole) < kLimit && static_cast<Float>(whole / power) == value;
}

inline constexpr unsigned kMostWrittenScale = 18;
using ShortNumberText = std::array<char, 24>;

// As Decimal::to_string(), for a scale up to kMostWrittenScale. The result is a view of `room`.
inline std::string_view write_short_number(ShortNumber number, ShortNumberText& room) {
  auto rest = static_cast<std::uint64_t>(number.coefficient);
  if (number.coefficient < 0) rest = 0 - rest;
  char* end = room.data() + room.size();
  char* at = end;
  if (number.scale > 0) {
    for (unsigned i = 0; i < number.scale; ++i, rest /= 10) *--at = static_cast<char>('0' + (rest % 10));
    *--at = '.';
    while (end[-1] == '0') --end;
    if (end[-1] == '.') --end;
  }
  do {
    *--at = static_cast<char>('0' + (rest % 10));
    rest /= 10;
  } while (rest != 0);
  if (number.coefficient < 0) *--at = '-';
  return {at, end};
}

}  // namespace rankfold
