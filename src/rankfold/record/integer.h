// Integers in one to nine bytes that order as their values do.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "rankfold/base/bytes.h"

namespace rankfold {

// Writing may touch, and reading may look at, this many bytes.
inline constexpr std::size_t kIntegerBound = 9;

// A first byte from `base` to 247 is the value itself; a larger one gives the number of bytes that follow.
// `flip` is 0, or all ones to reverse the order.
inline char* put_unsigned(char* out, std::uint64_t value, unsigned base = 0, std::uint64_t flip = 0) {
  if (value < 248 - base) {
    *out = static_cast<char>((value + base) ^ flip);
    return out + 1;
  }
  const unsigned size = 8 - (static_cast<unsigned>(std::countl_zero(value)) / 8);
  *out = static_cast<char>((247 + size) ^ flip);
  store(out + 1, __builtin_bswap64(value << (64 - (8 * size))) ^ flip);
  return out + 1 + size;
}

inline std::uint64_t get_unsigned(const char*& in, unsigned base = 0, std::uint64_t flip = 0) {
  const unsigned first = static_cast<std::uint8_t>(static_cast<std::uint8_t>(*in++) ^ flip);
  if (first < 248) return first - base;
  const unsigned size = first - 247;
  const std::uint64_t value = (load_big_endian(in) ^ flip) >> (64 - (8 * size));
  in += size;
  return value;
}

inline char* put_signed(char* out, std::int64_t value) {
  const auto flip = static_cast<std::uint64_t>(value >> 63);
  return put_unsigned(out, static_cast<std::uint64_t>(value) ^ flip, 128, flip);
}

inline std::int64_t get_signed(const char*& in) {
  const std::uint64_t flip = static_cast<std::uint8_t>(*in) < 128 ? ~std::uint64_t{0} : 0;
  return static_cast<std::int64_t>(get_unsigned(in, 128, flip) ^ flip);
}

}  // namespace rankfold
