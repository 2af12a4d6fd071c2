#include "rankfold/table/formats/edges/fields.h"

#include <algorithm>

#include "rankfold/text/ascii.h"

namespace rankfold {

void split_fields(std::string_view line, const Dialect& dialect, SplitAt split_at,
                  std::vector<std::string_view>& fields) {
  fields.clear();
  const bool is_punctuated = split_at == SplitAt::kPunctuation;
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
  split_fields(line, {.separator = ' ', .runs = true}, SplitAt::kSeparator, words);
  return words;
}

std::vector<std::string_view> lines_from(const TableHead& head, std::size_t start, std::size_t most) {
  std::vector<std::string_view> lines;
  while (start < head.text.size() && lines.size() < most) lines.push_back(take_head_line(head.text, start));
  return lines;
}

void refuse_line(const TableHead& head, std::string_view line, std::string_view message) {
  head.refuse_at(static_cast<std::size_t>(line.data() - head.text.data()), message);
}

}  // namespace rankfold
