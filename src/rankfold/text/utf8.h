// Checks on raw text, at vector speed. The text need not be padded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace rankfold {

// Where the first sequence that is not UTF-8 starts, or npos. A character cut off by the end is invalid.
std::size_t find_invalid_utf8(std::string_view text);

// LF, CRLF and a lone CR each count as one.
std::uint64_t count_line_ends(std::string_view text);

}  // namespace rankfold
