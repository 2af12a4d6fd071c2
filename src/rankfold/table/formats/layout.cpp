#include "rankfold/table/formats/layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "rankfold/base/error.h"
#include "rankfold/table/formats/format.h"
#include "rankfold/text/scan.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

std::size_t skip_lines(std::string_view text, std::size_t count) {
  std::size_t position = 0;
  for (; count > 0; --count) {
    const std::size_t end = text.find_first_of("\r\n", position);
    if (end == std::string_view::npos) return text.size();
    position = end + scan::break_length(text, end);
  }
  return position;
}

}  // namespace

std::optional<TableLayout> detect_layout(const TableHead& head, const TableOptions& options) {
  const std::size_t start = skip_lines(head.text, options.skip_lines);
  // Only whole lines are looked at.
  TableHead lines = head;
  if (!head.whole) {
    const std::size_t end = head.text.substr(0, head.text.size() - 1).find_last_of("\r\n");
    if (end == std::string_view::npos || end < start) return std::nullopt;
    lines.text = head.text.substr(0, end + scan::break_length(head.text, end));
  }

  std::optional<TableLayout> layout = input_format(lines, start, options).text.detect(lines, start, options);
  if (!layout || (layout->names.empty() && !head.whole && !layout->has_any_column)) return std::nullopt;

  const std::string_view header = head.text.substr(0, layout->data_start);
  if (const std::size_t bad = std::min(find_invalid_utf8(header), header.find('\0'));
      bad != std::string_view::npos) {
    throw Error(fmt::format("{}:{}: the header is not UTF-8 text. Name the file's encoding with --encoding.",
                            head.path, count_line_ends(header.substr(0, bad)) + 1));
  }
  layout->totals = options.totals;
  layout->comment = options.comment;
  return layout;
}

}  // namespace rankfold
