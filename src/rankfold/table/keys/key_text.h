// How a text cell is written within a key of several cells.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "rankfold/base/bytes.h"

namespace rankfold {

// UTF-8 has no byte above 0xF4, so adding to each byte frees a low one to end the cell, without escapes.
inline constexpr char kKeyTextEnd = 1;
inline constexpr std::uint8_t kKeyTextShift = 2;
// These functions may write this many bytes more, since cells are too short for a loop that stops exactly to
// use vectors.
inline constexpr std::size_t kKeyTextSlack = 16;

using KeyTextLanes [[gnu::vector_size(kKeyTextSlack)]] = std::uint8_t;

inline bool may_load_lanes(std::string_view text, std::size_t at) {
  return may_read_past(text.data() + at, kKeyTextSlack) || at + kKeyTextSlack <= text.size();
}

// Returns the end.
inline char* put_key_text(char* out, std::string_view text) {
  std::size_t at = 0;
  for (; at < text.size() && may_load_lanes(text, at); at += kKeyTextSlack)
    store(out + at, load<KeyTextLanes>(opaque(&text[at])) + kKeyTextShift);
  for (; at < text.size(); ++at) out[at] = static_cast<char>(text[at] + kKeyTextShift);
  return store(out + text.size(), kKeyTextEnd);
}

// Writes the text with which `key` begins, and returns its size. `flip` is all ones if the key's bytes are
// complemented, and else zero.
inline std::size_t take_key_text(std::string_view key, char flip, char* out) {
  std::size_t at = 0;
  for (; at < key.size() && may_load_lanes(key, at); at += kKeyTextSlack) {
    const KeyTextLanes bytes = load<KeyTextLanes>(opaque(&key[at])) ^ static_cast<std::uint8_t>(flip);
    store(out + at, bytes - kKeyTextShift);
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(bytes == kKeyTextEnd);
    if ((low | high) != 0)
      return at +
             static_cast<std::size_t>((low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high)) / 8);
  }
  for (; at < key.size() && (key[at] ^ flip) != kKeyTextEnd; ++at)
    out[at] = static_cast<char>((key[at] ^ flip) - kKeyTextShift);
  return at;
}

// For a key that is nothing but ascending texts: writes them all, and sets a cell for each.
inline void take_key_texts(std::string_view key, char* out, std::span<std::string_view> cells) {
  auto cell = cells.begin();
  constexpr std::size_t kStretch = 64;
  const char* start = out;
  for (std::size_t first = 0; first < key.size(); first += kStretch) {
    const std::size_t size = std::min(kStretch, key.size() - first);
    std::uint64_t ends = 0;
    for (std::size_t at = 0; at < size; at += kKeyTextSlack) {
      KeyTextLanes bytes{};
      if (may_load_lanes(key, first + at)) [[likely]] {
        bytes = load<KeyTextLanes>(opaque(&key[first + at]));
      } else {
        std::memcpy(&bytes, &key[first + at], size - at);
      }
      store(out + first + at, bytes - kKeyTextShift);
      // The product's top byte has a bit for each byte that is set.
      const auto bits = [](std::uint64_t word) {
        return ((word & 0x8040201008040201) * 0x0101010101010101) >> 56;
      };
      const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(bytes == kKeyTextEnd);
      ends |= (bits(low) | bits(high) << 8) << at;
    }
    for (ends &= ~std::uint64_t{0} >> (kStretch - size); ends != 0 && cell != cells.end(); ends &= ends - 1) {
      const char* const end = out + first + std::countr_zero(ends);
      *cell++ = {std::exchange(start, end + 1), end};
    }
  }
}

}  // namespace rankfold
