#include "rankfold/table/formats/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "rankfold/base/error.h"
#include "rankfold/table/columns.h"
#include "rankfold/table/formats/parser.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/scan.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

// The ending that tells the format, in lower case: "log" for access.log.2.gz and access.log-20240131.
std::string ending_of(std::string_view path) {
  std::string name(path.substr(path.rfind('/') + 1));
  std::ranges::transform(name, name.begin(), to_lower);
  for (std::size_t dot = name.rfind('.'); dot != std::string_view::npos;
       name.resize(dot), dot = name.rfind('.')) {
    std::string ending = name.substr(dot + 1);
    if (ending == "gz" || ending == "zst" || ending == "bz2" || ending == "xz" ||
        ending.find_first_not_of("0123456789-_") == std::string_view::npos) {
      continue;
    }
    ending.resize(std::min(ending.find_first_of("-_"), ending.size()));
    return ending;
  }
  return {};
}

std::size_t skip_lines(std::string_view text, std::size_t count) {
  std::size_t position = 0;
  for (; count > 0; --count) {
    const std::size_t end = text.find_first_of("\r\n", position);
    if (end == std::string_view::npos) return text.size();
    position = end + scan::break_length(text, end);
  }
  return position;
}

// For standard input and other names that say nothing.
TableFormat format_of_content(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \r\n"), text.size()));
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  if (line.starts_with('{')) return TableFormat::kJsonl;
  if (is_access_log_line(line)) return TableFormat::kAccessLog;
  // One column without a separator is what a job's own output may be.
  return line.find('\t') != std::string_view::npos || line.find_first_of(",;|") == std::string_view::npos
             ? TableFormat::kTsv
             : TableFormat::kCsv;
}

TableFormat format_of(const TableHead& head, std::size_t start, const TableOptions& options,
                      std::span<const std::string> wanted) {
  if (const auto format = named_format(head.path, options)) return *format;
  const std::array<std::string, 1> line = {"line"};
  if (has_columns(line, wanted)) return TableFormat::kText;
  return ending_of(head.path) == "log" ? TableFormat::kAccessLog : format_of_content(head.text.substr(start));
}

void refuse_json_document(const TableHead& head, std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (text.starts_with('[')) {
    throw Error(fmt::format("{}: holds a JSON array, not one object a line. Convert it with: jq -c '.[]'",
                            head.path));
  }
  if (trim(text.substr(0, text.find_first_of("\r\n"))) == "{") {
    throw Error(
        fmt::format("{}: holds indented JSON, not one object a line. Convert it with: jq -c .", head.path));
  }
}

}  // namespace

std::optional<TableFormat> named_format(std::string_view path, const TableOptions& options) {
  using enum TableFormat;
  constexpr std::array<std::pair<std::string_view, TableFormat>, 8> kEndings = {{{"csv", kCsv},
                                                                                 {"tsv", kTsv},
                                                                                 {"tab", kTsv},
                                                                                 {"jsonl", kJsonl},
                                                                                 {"json", kJsonl},
                                                                                 {"ndjson", kJsonl},
                                                                                 {"h5", kHdf5},
                                                                                 {"hdf5", kHdf5}}};
  if (options.format) return options.format;
  const std::string ending = ending_of(path);
  for (const auto& [known, format] : kEndings) {
    if (ending == known) return format;
  }
  if (options.delimiter) return *options.delimiter == '\t' ? kTsv : kCsv;
  return std::nullopt;
}

std::optional<TableLayout> detect_layout(const TableHead& head, const TableOptions& options,
                                         std::span<const std::string> wanted) {
  const std::size_t start = skip_lines(head.text, options.skip_lines);
  // Only whole lines are looked at.
  TableHead lines = head;
  if (!head.whole) {
    const std::size_t end = head.text.substr(0, head.text.size() - 1).find_last_of("\r\n");
    if (end == std::string_view::npos || end < start) return std::nullopt;
    lines.text = head.text.substr(0, end + scan::break_length(head.text, end));
  }

  std::optional<TableLayout> layout = TableLayout{
      .format = format_of(lines, start, options, wanted), .names = {}, .data_start = start, .numbers = {}};
  if (layout->format == TableFormat::kCsv || layout->format == TableFormat::kTsv) {
    layout = detect_header(lines, start, layout->format, options, wanted);
  } else if (layout->format == TableFormat::kJsonl) {
    refuse_json_document(head, lines.text.substr(start));
    layout->names = json_columns(json_paths(lines.text.substr(start)));
  } else if (layout->format == TableFormat::kAccessLog) {
    layout->names.assign(kAccessLogColumns.begin(), kAccessLogColumns.end());
  } else {
    layout->names = {"line"};
  }
  if (!layout || (layout->names.empty() && !head.whole && layout->format != TableFormat::kJsonl))
    return std::nullopt;

  const std::string_view header = head.text.substr(0, layout->data_start);
  if (const std::size_t bad = std::min(find_invalid_utf8(header), header.find('\0'));
      bad != std::string_view::npos) {
    throw Error(fmt::format("{}:{}: the header is not UTF-8 text. Name the file's encoding with --encoding.",
                            head.path, count_line_ends(header.substr(0, bad)) + 1));
  }
  layout->totals = options.totals;
  return layout;
}

}  // namespace rankfold
