#include "rankfold/io/output/quoting.h"

#include <algorithm>

#include "rankfold/text/ascii.h"
#include "rankfold/text/row_marks.h"

namespace rankfold {
namespace {

// A spreadsheet would run the cell, unless it is a plain number.
bool is_formula(std::string_view cell) {
  if (!has_byte<'=', '+', '-', '@', '\t', '\r'>(cell.substr(0, 1))) return false;
  const bool is_number = (cell.front() == '-' || cell.front() == '+') && cell.size() > 1 &&
                         cell.find_first_not_of("0123456789.", 1) == std::string_view::npos;
  return !is_number;
}

bool must_defuse(std::string_view cell, RowFormat format) {
  return format == RowFormat::kSpreadsheetCsv && is_formula(cell);
}

char* put_quoted(char* out, std::string_view cell, RowFormat format) {
  *out++ = '"';
  if (must_defuse(cell, format)) *out++ = '\'';
  for (const char byte : cell) {
    if (byte == '"') *out++ = '"';
    *out++ = byte;
  }
  return store(out, '"');
}

// Readers take a first line for a comment, for JSON or for data, and find the separator in it.
bool first_name_needs_quotes(const std::vector<std::string>& columns) {
  if (columns.empty()) return false;
  const std::string& name = columns[0];
  return is_only_numbers(columns) || name.starts_with('{') || name.starts_with('[') ||
         (name.starts_with('#') &&
          (columns.size() == 1 || name.size() == 1 || name[1] == ' ' || name[1] == '#')) ||
         (columns.size() == 1 && name.find_first_of(",;|") != std::string::npos);
}

}  // namespace

char* put_delimited(char* out, std::string_view cell, RowFormat format, std::size_t columns) {
  // A file of one column shows readers no separator, so there a cell that holds any is quoted.
  const bool has_special = format == RowFormat::kQuotedTsv ? has_byte<'"', '\n', '\r', '\t'>(cell)
                           : columns == 1 ? has_byte<'"', '\n', '\r', ',', ';', '|', '\t'>(cell)
                                          : has_byte<'"', '\n', '\r', ','>(cell);
  const bool quote = has_special || must_defuse(cell, format);
  return quote ? put_quoted(out, cell, format) : copy_bytes(out, cell);
}

std::size_t cell_to_guard(std::string_view row, char separator, std::string_view header) {
  const auto is_blank = [separator](char byte) { return byte == separator || byte == ' ' || byte == '\t'; };
  if (std::ranges::all_of(row, is_blank) || (row == header && !row.starts_with('"'))) return 0;
  if (!is_totals_label(row.substr(0, row.find(separator)))) return std::string_view::npos;
  std::size_t empty = std::string_view::npos;
  bool has_number = false;
  for (std::size_t end = row.find(separator); end < row.size();) {
    const std::size_t start = end + 1;
    const std::size_t quoted = row.substr(start).starts_with('"') && separator != '\t' ? 1 : 0;
    end = std::min(row.find(quoted != 0 ? '"' : separator, start + quoted), row.size()) + quoted;
    const std::string_view cell = row.substr(start + quoted, end - start - (2 * quoted));
    if (is_text_cell(cell)) return std::string_view::npos;
    if (trim(cell).empty() && quoted == 0) empty = std::min(empty, start);
    has_number = has_number || !trim(cell).empty();
  }
  return has_number ? empty : std::string_view::npos;
}

std::string header_line(RowFormat format, const std::vector<std::string>& columns) {
  if (format == RowFormat::kJsonl || format == RowFormat::kLines) return "";
  std::string line = format == RowFormat::kSpreadsheetCsv ? "\xEF\xBB\xBF" : "";
  for (const std::string& column : columns) {
    std::string cell(quoted_bound(column), '\0');
    // Readers take the separator from the header, and likewise padding, so a name that holds either is
    // quoted.
    const bool quote = format == RowFormat::kQuotedTsv || column.find_first_of(";|\t") != std::string::npos ||
                       column.starts_with(' ') || column.ends_with(' ') ||
                       (&column == columns.data() && first_name_needs_quotes(columns));
    char* const end = format == RowFormat::kTsv ? copy_bytes(cell.data(), column)
                      : quote                   ? put_quoted(cell.data(), column, format)
                                                : put_delimited(cell.data(), column, format, columns.size());
    line.append(cell.data(), end).push_back(is_csv(format) ? ',' : '\t');
  }
  if (!columns.empty()) line.back() = '\n';
  return line;
}

bool header_needs_quotes(const std::vector<std::string>& columns) {
  return first_name_needs_quotes(columns) || std::ranges::any_of(columns, [](const std::string& name) {
           return breaks_tsv(name) || name.starts_with('"');
         });
}

Page requote(PagePool& pool, Page plain) {
  Page quoted = pool.allocate((4 * plain.size()) + 3);
  for (std::string_view rest = plain.bytes(); !rest.empty();) {
    const std::size_t end = rest.find_first_of("\t\n");
    char* const out = put_delimited(quoted.end(), rest.substr(0, end), RowFormat::kQuotedTsv, 1);
    quoted.set_end(store(out, rest[end]));
    rest.remove_prefix(end + 1);
  }
  return quoted;
}

}  // namespace rankfold
