// The lines and fields of lists of links, which have no quoting.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "rankfold/table/formats/layout.h"

namespace rankfold {

inline constexpr std::string_view kPunctuation = " \t,;:[]";

// Whether it starts as a comment does. So may an id, such as #red or %C3%89ire.
inline bool has_comment_mark(std::string_view line) { return line.starts_with('#') || line.starts_with('%'); }
// Whether it starts as only a comment does.
inline bool is_remark(std::string_view line) {
  return has_comment_mark(line) &&
         (line.size() == 1 || line[1] == ' ' || line[1] == '\t' || has_comment_mark(line.substr(1)));
}

// What separates fields: the dialect's separator, or any run of kPunctuation.
enum class SplitAt : std::uint8_t { kSeparator, kPunctuation };

// Fields come without the spaces around them, and empty ones at the end are dropped.
void split_fields(std::string_view line, const Dialect& dialect, SplitAt split_at,
                  std::vector<std::string_view>& fields);
// Split at runs of spaces and tabs.
std::vector<std::string_view> words_of(std::string_view line);

// Up to `most` lines from head.text[start] on, blank ones among them.
std::vector<std::string_view> lines_from(const TableHead& head, std::size_t start, std::size_t most);
// Throws "FILE:LINE: message" for a view into the head.
[[noreturn]] void refuse_line(const TableHead& head, std::string_view line, std::string_view message);

}  // namespace rankfold
