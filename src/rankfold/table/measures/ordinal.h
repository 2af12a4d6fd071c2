// Numbers as words that order as they do, so that quantiles are found among plain integers.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "rankfold/base/decimal.h"
#include "rankfold/text/short_numbers.h"

namespace rankfold {

// A number of up to 17 digits from 1e-21 to 1e30, or its negative, or zero, is one even word. Any other takes
// the odd word between its two neighbours of that kind, and then its Decimal key in three words more. Equal
// numbers have equal words, and no first word is zero. Checkpoints depend on all this.
struct Ordinal {
  static constexpr std::size_t kMostWords = 4;

  static std::size_t words_from(std::uint64_t first) { return first % 2 == 0 ? 1 : kMostWords; }

  // The one word of a number of up to 17 digits whose scale is at most 18.
  static std::uint64_t word_of(ShortNumber number) {
    const auto magnitude =
        static_cast<std::uint64_t>(number.coefficient < 0 ? -number.coefficient : number.coefficient);
    if (magnitude == 0) return kZero;
    // 1233 / 4096 is just under log10(2).
    auto digits = static_cast<unsigned>((64 - std::countl_zero(magnitude)) * 1233) >> 12;
    digits += magnitude >= static_cast<std::uint64_t>(kPowersOfTen[digits]) ? 1 : 0;
    const std::uint64_t place =
        place_of(magnitude * static_cast<std::uint64_t>(kPowersOfTen[kDigits - digits]),
                 static_cast<int>(digits) - static_cast<int>(number.scale));
    return number.coefficient < 0 ? kZero - place : kZero + place;
  }
  static Ordinal of(const Decimal& number);
  Decimal number() const;

  auto operator<=>(const Ordinal&) const = default;

  std::array<std::uint64_t, kMostWords> words{};  // Those that it does not need are zero.

 private:
  static constexpr std::uint64_t kZero = std::uint64_t{1} << 63;
  static constexpr unsigned kDigits = 17;
  static constexpr auto kLeastDigits = static_cast<std::uint64_t>(kPowersOfTen[kDigits - 1]);
  static constexpr std::uint64_t kPerDecade = 9 * kLeastDigits;
  // Of the number of digits before the point, which is negative if zeros follow it.
  static constexpr int kLeastWhole = -20;
  static constexpr int kMostWhole = 30;

  // How far from zero the word is. `digits` has exactly kDigits.
  static std::uint64_t place_of(std::uint64_t digits, int whole) {
    return 2 * ((static_cast<std::uint64_t>(whole - kLeastWhole) * kPerDecade) + digits - kLeastDigits + 1);
  }
};

}  // namespace rankfold
