#include "rankfold/table/formats/layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "rankfold/base/error.h"
#include "rankfold/table/formats/format.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/scan.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

PassedOver::Kind kind_of(std::string_view line, const TableOptions& options, std::string_view marks) {
  if (line.find_first_not_of(" \t,;|") == std::string_view::npos) return PassedOver::kBlank;
  const bool is_comment = marks.find(line[0]) != std::string_view::npos ||
                          (!options.comment.empty() && line.starts_with(options.comment));
  return is_comment ? PassedOver::kComment : PassedOver::kTitle;
}

// By the first line that is no comment, if the name and the options do not say.
const Format& format_of_text(const TableHead& head, std::size_t start, TableOptions options) {
  if (options.unnamed_format == TableFormat::kText && (options.header || !options.names.empty()))
    options.unnamed_format.reset();
  std::size_t below = start;
  marked_lines(head.text, below, options, "#");
  return input_format(head, below < head.text.size() ? below : start, options);
}

}  // namespace

std::string_view take_head_line(std::string_view text, std::size_t& start) {
  const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
  const std::string_view line = text.substr(start, end - start);
  start = end == text.size() ? end : end + scan::break_length(text, end);
  return line;
}

bool TableLayout::has_empty_texts(std::size_t field) const {
  return field < empty_texts.size() ? empty_texts[field] : format_of(format).fidelity != Fidelity::kText;
}

std::uint64_t TableHead::line_at(std::size_t offset) const {
  return count_line_ends(text.substr(0, offset)) + 1;
}

void TableHead::refuse_at(std::size_t offset, std::string_view message) const {
  throw Error(fmt::format("{}:{}: {}", path, line_at(offset), message));
}

std::vector<std::string_view> marked_lines(std::string_view text, std::size_t& start,
                                           const TableOptions& options, std::string_view marks) {
  std::vector<std::string_view> marked;
  for (std::size_t next = start; next < text.size(); start = next) {
    const std::string_view line = take_head_line(text, next);
    if (trim(line).empty() || kind_of(line, options, "") == PassedOver::kComment) continue;
    if (kind_of(line, options, marks) != PassedOver::kComment) break;
    marked.push_back(line);
  }
  return marked;
}

PassedOver lines_above(std::string_view text, const TableOptions& options, std::string_view marks) {
  PassedOver above;
  for (std::size_t start = 0; start < text.size();)
    above.add(kind_of(take_head_line(text, start), options, marks));
  return above;
}

std::optional<TableLayout> detect_layout(const TableHead& head, const TableOptions& options) {
  std::size_t start = 0;
  for (std::size_t line = 0; line < options.skip_lines && start < head.text.size(); ++line)
    take_head_line(head.text, start);
  // Only whole lines are looked at, but XML need have none.
  const bool is_dump = is_read_as_dump(head, start, options);
  TableHead lines = head;
  if (!head.whole && !is_dump) {
    const std::size_t end = head.text.substr(0, head.text.size() - 1).find_last_of("\r\n");
    if (end == std::string_view::npos || end < start) return std::nullopt;
    lines.text = head.text.substr(0, end + scan::break_length(head.text, end));
  }

  const Format& format = is_dump ? format_of(TableFormat::kMediaWiki) : format_of_text(lines, start, options);
  std::optional<TableLayout> layout = format.text.detect(lines, start, options);
  if (!layout || (layout->names.empty() && !head.whole && !layout->has_any_column)) return std::nullopt;

  const std::string_view header = head.text.substr(0, layout->data_start);
  if (const std::size_t bad = std::min(find_invalid_utf8(header), header.find('\0'));
      bad != std::string_view::npos) {
    head.refuse_at(bad, "the header is not UTF-8 text. Name the file's encoding with --encoding.");
  }
  layout->totals = options.totals;
  if (layout->comment.empty()) layout->comment = options.comment;
  return layout;
}

}  // namespace rankfold
