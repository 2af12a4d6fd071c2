// Splits CSV or TSV text into records and fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "rankfold/table/formats/csv/marks.h"
#include "rankfold/text/scan.h"

namespace rankfold {

struct Field {
  std::string_view text;  // Without its enclosing quotes.
  bool quoted = false;
  bool has_escapes = false;
  bool backslash = false;  // As in its Dialect.

  // Writes the value, which is no longer than `text`.
  std::string_view unescape(char* out) const;
};

struct SplitRecord {
  enum class Fault : std::uint8_t { kNone, kTextAfterQuote, kOpenQuote };

  std::string_view text;      // Without its line end.
  std::vector<Field> fields;  // The first of them, up to the caller's limit.
  std::size_t field_count = 0;
  bool blank = false;  // Nothing but separators and spaces.
  Fault fault = Fault::kNone;
};

class RecordSplitter {
 public:
  // `text` starts at a record's start.
  RecordSplitter(std::string_view text, const Dialect& dialect) : text_(text), dialect_(dialect) {}

  bool done() const { return start_ >= text_.size(); }
  // Where the next record starts.
  std::size_t position() const { return start_; }

  // Takes the next record, whatever its form and length.
  void split(SplitRecord& record, std::size_t most_fields);

  // Passes over the next line, whatever quotes it has, if it starts with `comment` and that is not empty.
  bool skip_comment(std::string_view comment);

  // For callers that take regular records themselves: the marks (see mark_fields) from position() on, as
  // offsets from base(). It looks further ahead if it has fewer than `wanted`, but may still return fewer.
  std::span<const scan::Offset> marks(std::size_t wanted);
  // Whether all of those marks are known to be rows of `width` - 1 separators and a line end, and then
  // perhaps the first separators of another.
  bool are_regular(std::size_t width);
  const char* base() const { return text_.data() + window_; }
  // Skips `marks` marks, which end the records before `position`.
  void advance(std::size_t marks, std::size_t position) {
    next_ += marks;
    start_ = position;
  }

 private:
  void scan_from(std::size_t position);
  bool is_separator(char byte) const { return byte == dialect_.separator || (dialect_.runs && byte == '\t'); }
  // The text's size after the last mark.
  std::size_t take_mark();

  std::string_view text_;
  Dialect dialect_;
  std::size_t start_ = 0;
  std::size_t window_ = 0;
  std::size_t window_end_ = 0;
  FieldState state_ = FieldState::kStart;  // At window_end_.
  std::size_t next_ = 0;
  std::size_t count_ = 0;
  MarkCounts kinds_;
  std::optional<bool> is_regular_;  // The window, once that has been asked.
  scan::Offsets marks_{};
};

}  // namespace rankfold
