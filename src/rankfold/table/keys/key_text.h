// How a text cell is written within a key of several cells.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "rankfold/base/bytes.h"

namespace rankfold {

// UTF-8 has no byte above 0xF4, so adding to each byte frees a low one to end the cell, without escapes.
inline constexpr char kKeyTextEnd = 1;
inline constexpr std::uint8_t kKeyTextShift = 2;
// Both functions may write this many bytes more, since cells are too short for a loop that stops exactly to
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

}  // namespace rankfold
