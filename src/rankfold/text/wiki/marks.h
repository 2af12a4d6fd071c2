// Finds the bytes at which markup may start, with vector code, so that the reader leaps over the rest.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "rankfold/base/bytes.h"

namespace rankfold::wikitext {

// Two bytes that UTF-8 never uses. The prose writer puts them into its copy of the text.
inline constexpr char kLiteralStart = '\xFE';
inline constexpr char kBarrier = '\xFF';  // Ends literal text, and keeps its neighbours from forming markup.

enum class Markup : std::uint8_t {
  kStructure,  // The first of {{, }}, [[ or ]], and a < that starts no end tag.
  kStyle,      // A line feed, [, <, &, the first of '', __ or :/, and the two bytes above.
};

class Marks {
 public:
  void find(std::string_view text, Markup markup);
  void add(std::size_t at) { bits_[at / 64] |= std::uint64_t{1} << (at % 64); }

  // The first mark from `at` on. The end of the text is the last mark, and `at` may not be past it.
  std::size_t next(std::size_t at) const {
    const char* const bytes = reinterpret_cast<const char*>(bits_.data());
    for (;; at = (at / 8 * 8) + 64) {
      const std::uint64_t ahead = load<std::uint64_t>(bytes + (at / 8)) >> (at % 8);
      if (ahead != 0) return at + static_cast<std::size_t>(std::countr_zero(ahead));
    }
  }

  std::size_t bytes_held() const { return bits_.capacity() * sizeof(std::uint64_t); }

 private:
  std::vector<std::uint64_t> bits_;
};

}  // namespace rankfold::wikitext
