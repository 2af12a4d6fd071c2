#include "rankfold/table/formats/edges/fields.h"

#include <algorithm>

#include "rankfold/base/error.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/scan.h"

namespace rankfold {

void split_fields(std::string_view line, const Dialect& dialect, bool is_punctuated,
                  std::vector<std::string_view>& fields) {
  fields.clear();
  const std::string_view marks = is_punctuated ? kPunctuation : " \t";
  // One search for one byte is much faster than a search for several, and most rows have nothing else.
  const bool one_byte = !dialect.runs || (!is_punctuated && line.find('\t') == std::string_view::npos);
  for (std::size_t start = 0; start < line.size();) {
    const std::size_t end = std::min(
        one_byte ? line.find(dialect.separator, start) : line.find_first_of(marks, start), line.size());
    if (end > start || !dialect.runs) fields.push_back(trim(line.substr(start, end - start)));
    start = end + 1;
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

std::vector<std::string_view> words_of(std::string_view line) {
  std::vector<std::string_view> words;
  split_fields(line, {.separator = ' ', .runs = true}, false, words);
  return words;
}

std::vector<std::string_view> lines_from(const TableHead& head, std::size_t start, std::size_t most) {
  const std::string_view text = head.text;
  std::vector<std::string_view> lines;
  while (start < text.size() && lines.size() < most) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    lines.push_back(text.substr(start, end - start));
    start = end == text.size() ? end : end + scan::break_length(text, end);
  }
  return lines;
}

void refuse_line(const TableHead& head, std::string_view line, std::string_view message) {
  head.refuse_at(static_cast<std::size_t>(line.data() - head.text.data()), message);
}

}  // namespace rankfold
