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

// The bytes of a text of up to 8 or 16. Reading it takes nothing but arithmetic on words, so a loop over many
// can become vector code.
struct ShortText {
  // The size is 0 if the text is too long, or lies where it cannot be loaded.
  template <std::size_t kBytes>
  [[gnu::always_inline]] static ShortText of(std::string_view text) {
    if (text.size() - 1 >= kBytes || !may_read_past(text.data(), 8)) [[unlikely]]
      return {};
    const char* const first = opaque(text.data());
    return {load<std::uint64_t>(first), load<std::uint64_t>(first + head_size<kBytes>(text.size())),
            text.size()};
  }

  // Returns zero if it is a minus or none, and then digits with at most one `mark`, which is not the last.
  template <std::size_t kBytes>
  [[gnu::always_inline]] std::uint64_t read(char mark, std::int64_t& coefficient,
                                            std::uint64_t& scale) const {
    constexpr std::uint64_t kMinusToZero = '-' ^ '0';
    const std::uint64_t minus = ((kBytes > 8 ? head : tail) & 0xFF) == '-' ? ~std::uint64_t{0} : 0;
    const std::uint64_t before = head_size<kBytes>(size);
    Run run = read_run(tail ^ (before == 0 ? minus & kMinusToZero : 0), size - before, mark);
    run.faults |= (size + minus == 0 ? 1 : 0) | (run.scale == 0 ? run.marks : 0);
    if constexpr (kBytes > 8) {
      const Run first = read_run(head ^ (minus & kMinusToZero), before, mark);
      run.value += first.value * (run.marks != 0 ? 10'000'000 : 100'000'000);
      run.faults |= first.faults | (first.marks & run.marks);
      run.scale += first.scale + (8 * first.marks);
    }
    coefficient = static_cast<std::int64_t>((run.value ^ minus) - minus);
    scale = run.scale;
    return run.faults;
  }

  std::uint64_t head = 0;  // The first eight bytes.
  std::uint64_t tail = 0;  // The last eight, or the first if there are fewer.
  std::uint64_t size = 0;

 private:
  struct Run {
    std::uint64_t value;
    std::uint64_t faults;  // Zero if it is nothing but digits and at most one mark.
    std::uint64_t marks;   // 0 or 1.
    std::uint64_t scale;
  };

  template <std::size_t kBytes>
  static std::uint64_t head_size(std::uint64_t size) {
    // A mask, since sizes around 8 would make a branch unpredictable.
    return kBytes > 8 ? (size - 8) & (((size - 8) >> 63) - 1) : 0;
  }

  // Of the first `size` bytes.
  [[gnu::always_inline]] static Run read_run(std::uint64_t bytes, std::uint64_t size, char mark) {
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    const std::uint64_t half_shift = 32 - (4 * size);
    std::uint64_t digits = (bytes ^ (kOnes * '0')) << half_shift << half_shift;
    // The lowest bit of each byte that is no digit.
    const std::uint64_t others = ((digits | (digits + (kOnes * 0x76))) >> 7) & kOnes;
    const std::uint64_t marks = others != 0 ? 1 : 0;
    const std::uint64_t mark_bytes = (others << 8) - others;
    digits ^= mark_bytes & (kOnes * static_cast<std::uint8_t>(mark ^ '0'));
    const std::uint64_t before = others - marks;
    const std::uint64_t faults = (others & before) | (digits & mark_bytes);
    // The digits before the mark move up into its place.
    digits += (digits & before) * 0xFF;
    digits = (digits * ((10 << 8) + 1)) >> 8 & 0x00FF00FF00FF00FF;
    digits = (digits * ((100 << 16) + 1)) >> 16 & 0x0000FFFF0000FFFF;
    digits = (digits * ((std::uint64_t{10000} << 32) + 1)) >> 32;
    // The product's top byte is the number of bytes after the mark.
    return {digits, faults, marks, (others * 0x0706050403020100) >> 56};
  }
};

// Whether ShortText reads it. kBytes is 8 or 16.
template <std::size_t kBytes>
bool read_short_number(std::string_view text, char mark, ShortNumber& number) {
  std::uint64_t scale = 0;
  const std::uint64_t faults =
      ShortText::of<kBytes>(text).template read<kBytes>(mark, number.coefficient, scale);
  number.scale = static_cast<unsigned>(scale);
  return faults == 0;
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
  const bool rounds_back = static_cast<Float>(whole / power) == value;
  const bool is_few = std::abs(whole) < kLimit;
  return rounds_back && is_few;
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
