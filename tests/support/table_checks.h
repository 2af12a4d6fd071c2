// Reads a table from memory, and plain reference code for CSV: shared by the unit tests and the fuzzers.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/formats/csv/csv_quoting.h"
#include "rankfold/table/reading/scanner.h"

namespace rankfold::checks {

using Table = std::vector<std::vector<std::string>>;

struct ReadResult {
  std::vector<std::string> names;
  Table rows;
  std::vector<std::string> faults;
};

inline ReadResult read_block(std::string_view text, const TableLayout& layout, const TableQuery& query) {
  ReadResult result{.names = layout.names, .rows = {}, .faults = {}};
  const RowSink sink{
      .use =
          [&](const Rows& rows) {
            for (std::size_t next = 0; next < rows.size; ++next)
              result.rows.emplace_back(rows[next].cells().begin(), rows[next].cells().end());
          },
      .reject = [&](const char*, const BadRecord& cause) { result.faults.emplace_back(cause.what()); }};
  // Exactly the promised padding, and of the most misleading kind.
  std::vector<char> padded(text.size() + kParserPadding, '"');
  text.copy(padded.data(), text.size());
  TableScanner(query, "t", layout, sink).scan({padded.data(), text.size()});
  return result;
}

// All columns if none is named.
inline ReadResult read_table(std::string_view path, std::string_view text,
                             std::vector<std::string> columns = {}, const TableOptions& options = {}) {
  TableQuery query(options, std::move(columns));
  const TableLayout layout = detect_layout({.path = path, .text = text}, options).value();
  if (query.columns.empty()) query.all_columns = layout.names;
  text.remove_prefix(layout.data_start);
  if (text.ends_with('\n')) text.remove_suffix(1);
  return read_block(text, layout, query);
}

inline FieldState next_state(FieldState state, char c, const Dialect& dialect) {
  using enum FieldState;
  const bool at_start = state == kStart || state == kAfterCr;
  if (state == kEscaped) return kQuoted;
  if (state == kQuoted && c == '\\' && dialect.backslash) return kEscaped;
  if (state == kQuoted) return c == '"' ? kAfterQuote : kQuoted;
  if (c == '"' && dialect.quoted && state != kPlain) return kQuoted;
  if (c == '\r') return kAfterCr;
  if (c == '\n' || c == dialect.separator || (c == ' ' && at_start && dialect.leading_spaces)) return kStart;
  return kPlain;
}

// The value of a field as it is written, or nothing if its quotes are wrong.
inline std::optional<std::string> unquote(std::string_view field, const Dialect& dialect) {
  while (dialect.leading_spaces && field.starts_with(' ')) field.remove_prefix(1);
  if (!dialect.quoted || !field.starts_with('"')) return std::string(field);
  std::string value;
  for (std::size_t i = 1; i < field.size(); ++i) {
    if (dialect.backslash && (field.substr(i, 2) == R"(\")" || field.substr(i, 2) == R"(\\)")) {
      ++i;
    } else if (field[i] == '"' && field.substr(++i, 1) != "\"") {
      return field.find_first_not_of(" \t", i) == std::string_view::npos ? std::optional(value)
                                                                         : std::nullopt;
    }
    value += field[i];
  }
  return std::nullopt;
}

// Whether the CSV parser gives the rows and the number of faults that a byte-by-byte reading does.
inline bool parser_agrees(std::string_view text, const Dialect& dialect, std::size_t width) {
  Table rows;
  std::size_t faults = 0;
  std::vector<std::string> fields(1);
  const auto end_record = [&] {
    std::vector<std::string> row;
    bool blank = true;
    for (const std::string& field : fields) {
      blank = blank && field.find_first_not_of(" \t") == std::string::npos;
      if (const auto value = unquote(field, dialect)) row.push_back(*value);
    }
    const bool good = row.size() == fields.size() && row.size() == width;
    if (!blank && good) rows.push_back(row);
    if (!blank && !good) ++faults;
    fields.assign(1, "");
  };
  FieldState state = FieldState::kStart;
  for (const char c : text) {
    if (!is_in_quotes(state) && (c == '\r' || c == '\n')) {
      end_record();
    } else if (!is_in_quotes(state) && c == dialect.separator) {
      fields.emplace_back();
    } else {
      fields.back() += c;
    }
    state = next_state(state, c, dialect);
  }
  end_record();

  TableLayout layout{
      .format = TableFormat::kCsv, .names = {}, .numbers = {}, .dialect = dialect, .width = width};
  layout.totals = TableOptions::Totals::kKeep;
  while (layout.names.size() < width) layout.names.push_back(std::to_string(layout.names.size()));
  const ReadResult result = read_block(text, layout, TableQuery({}, layout.names));
  return result.rows == rows && result.faults.size() == faults;
}

// The same for the state machine, from each of its states.
inline bool quoting_agrees(std::string_view text, const Dialect& dialect) {
  const CsvQuoting quoting(dialect);
  const FieldState last = dialect.backslash ? FieldState::kEscaped : FieldState::kAfterQuote;
  for (Quoting::State first = 0; first <= static_cast<Quoting::State>(last); ++first) {
    auto state = static_cast<FieldState>(first);
    for (const char c : text) state = next_state(state, c, dialect);
    const auto expected = static_cast<Quoting::State>(state);
    if (quoting.advance(first, text) != expected || quoting.advance_all(text).from(first) != expected)
      return false;
  }
  return true;
}

// Whether JSON lines, each after the first, give what each gives alone: the shape of one never changes
// another.
inline bool shapes_agree(const std::vector<std::string>& lines, const std::vector<std::string>& columns,
                         bool complete) {
  TableQuery query({}, complete ? std::vector<std::string>() : columns);
  if (complete) query.all_columns = columns;
  const TableLayout layout{.format = TableFormat::kJsonl, .names = columns, .numbers = {}};
  ReadResult apart;
  std::string text;
  for (const std::string& line : lines) {
    const ReadResult alone = read_block(line, layout, query);
    apart.rows.insert(apart.rows.end(), alone.rows.begin(), alone.rows.end());
    apart.faults.insert(apart.faults.end(), alone.faults.begin(), alone.faults.end());
    text.append(text.empty() ? "" : "\n").append(line);
  }
  const ReadResult together = read_block(text, layout, query);
  return together.rows == apart.rows && together.faults == apart.faults;
}

}  // namespace rankfold::checks
