// How synthetic tables spell their numbers and labels.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace rankfold::synthetic {

// A short text, which is built from its end.
class Spelled {
 public:
  // `prefix`, of up to 12 bytes, and then `number` with at least so many digits.
  static Spelled label(std::string_view prefix, std::uint64_t number, unsigned digits = 1) {
    Spelled text;
    text.put_digits(number, digits);
    text.first_ -= prefix.size();
    std::ranges::copy(prefix, &text.bytes_[text.first_]);
    return text;
  }

  // coefficient * 10^-scale, with `scale` digits after the point.
  static Spelled decimal(std::int64_t coefficient, unsigned scale) {
    Spelled text;
    auto rest = static_cast<std::uint64_t>(coefficient < 0 ? -coefficient : coefficient);
    for (; scale != 0; --scale, rest /= 10) text.put(static_cast<char>('0' + (rest % 10)));
    text.put('.');
    text.put_digits(rest, 1);
    if (coefficient < 0) text.put('-');
    return text;
  }

  std::string_view view() const { return {&bytes_[first_], bytes_.size() - first_}; }

 private:
  void put(char byte) { bytes_[--first_] = byte; }
  void put_digits(std::uint64_t number, unsigned least) {
    for (unsigned count = 0; count < least || number != 0; ++count, number /= 10)
      put(static_cast<char>('0' + (number % 10)));
  }

  std::array<char, 32> bytes_{};
  std::size_t first_ = bytes_.size();
};

}  // namespace rankfold::synthetic
