// The vector kernels under the tokenizer and the line splitter, chosen at run time for the CPU.
// They work on one window of text at a time, through bitmaps with a bit for each byte.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace rankfold::scan {

inline constexpr std::size_t kBlock = 64;     // The bytes behind one word of a bitmap.
inline constexpr std::size_t kWindow = 4096;  // With all that is made from it, fits the L1 cache.

using Offset = std::uint16_t;
// Room for an offset at every byte of a window and at its end, and for whole vectors stored past that.
using Offsets = std::array<Offset, kWindow + kBlock>;
using Bitmap = std::array<std::uint64_t, kWindow / kBlock + 1>;

// The blocks that cover a window and the position after it.
constexpr std::size_t block_count(std::size_t size) { return size / kBlock + 1; }

// The bytes that belong in a word. Every byte outside ASCII does, until the tokenizer has looked at it.
enum class WordBytes : std::uint8_t { kAlphanumeric, kNotWhitespace, kAny };

struct Classes {
  Bitmap word;
  Bitmap apostrophe;  // Empty unless kAlphanumeric.
  Bitmap lead;        // The first bytes of characters outside ASCII.
  bool ascii;
};

// Copies `window` to `copy`, which has room for whole blocks, lower-casing ASCII if `lower`.
void classify(std::string_view window, WordBytes word_bytes, bool lower, char* copy, Classes& classes);

// Writes the start and the end of each run of word bytes, and returns the number of runs.
// An apostrophe between two word bytes joins their runs.
std::size_t find_runs(const Classes& classes, std::size_t size, Offset* bounds);

// Writes the positions of the set bits that cover `size` bytes, and returns their number.
std::size_t list_bits(const Bitmap& bitmap, std::size_t size, Offset* positions);

// Writes the position of each CR, each LF that does not follow a CR, and each byte equal to `also`
// (LF for none), and returns their number.
std::size_t find_breaks(std::string_view window, char also, Offset* positions);

// The length of the break that starts at text[position]: 2 for CRLF, else 1.
inline std::size_t break_length(std::string_view text, std::size_t position) {
  return text[position] == '\r' && position + 1 < text.size() && text[position + 1] == '\n' ? 2 : 1;
}

// These two take text of any size.
std::uint64_t count_line_ends(std::string_view text);
// The length of a prefix that is all ASCII, at most a block short of the longest.
std::size_t skip_ascii(std::string_view text);

}  // namespace rankfold::scan
