// The vector kernel under the CSV and TSV readers: finds where fields end, with RFC 4180's quoting.
#pragma once

#include <cstdint>
#include <string_view>

#include "rankfold/text/scan.h"

namespace rankfold {

// How one file of separated values is written.
struct Dialect {
  char separator = ',';
  bool quoted = true;
  bool backslash = false;  // Inside quotes, a backslash escapes a quote or another backslash.
  bool runs = false;       // Any run of spaces and tabs separates. The separator is then a space.
  // The header has spaces after its separators, or at its end; in the rows, such spaces are padding too.
  bool leading_spaces = false;
  bool trailing_spaces = false;

  bool operator==(const Dialect&) const = default;
};

// Where a position is in its field. Only a quote at a field's start opens a quoted field; elsewhere, as
// in 5" nail, it is an ordinary character.
enum class FieldState : std::uint8_t { kStart, kAfterCr, kPlain, kQuoted, kAfterQuote, kEscaped };

inline bool is_in_quotes(FieldState state) {
  return state == FieldState::kQuoted || state == FieldState::kEscaped;
}

// What kinds of mark a window has.
struct MarkCounts {
  std::size_t line_ends = 0;
  bool has_others = false;  // Than separators and line ends.
};

// Marks each separator and line end outside quotes (of a CRLF, the CR), and each byte that follows a closing
// quote or is escaped. So a mark on any other byte is an escape or a mistake. `window` has at most
// scan::kWindow bytes. Returns the state after it.
FieldState mark_fields(std::string_view window, const Dialect& dialect, FieldState state, scan::Bitmap& marks,
                       MarkCounts* counts = nullptr);

}  // namespace rankfold
