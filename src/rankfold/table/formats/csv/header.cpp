// Finds the separator and the header of a CSV or TSV file, below any titles.
#include "rankfold/table/formats/csv/header.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "rankfold/base/error.h"
#include "rankfold/table/columns.h"
#include "rankfold/table/formats/csv/csv.h"
#include "rankfold/table/formats/csv/splitter.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

constexpr std::size_t kSampleRows = 60;
constexpr std::size_t kMostTitles = 30;
constexpr std::size_t kMostColumns = 100'000;

struct SampleRow {
  std::string_view text;
  std::vector<std::string> cells;  // Trimmed.
  std::size_t end = 0;             // After its line end.
  std::size_t filled = 0;
  std::size_t reach = 0;  // The number of cells up to the last filled one.
  bool after_blank = false;
  bool spaced = false;  // A space follows each separator.
  bool broken = false;
};

// A column's decimal mark is the one that its cells show, and otherwise the usual one for the separator.
std::vector<NumberStyle> number_styles(std::span<const SampleRow> rows, std::size_t columns, char separator) {
  const char usual = separator == ';' ? ',' : '.';
  const char other = separator == ';' ? '.' : ',';
  const auto shows = [](std::string_view cell, char mark, char not_mark) {
    Decimal number;
    return cell.find(mark) != std::string_view::npos &&
           read_number(cell, {.mark = mark, .stated = true}, number) == NumberStatus::kNumber &&
           read_number(cell, {.mark = not_mark, .stated = true}, number) != NumberStatus::kNumber;
  };
  std::vector<NumberStyle> styles;
  bool any_usual = false;
  bool any_other = false;
  for (std::size_t column = 0; column < columns; ++column) {
    const auto any_shows = [&](char mark, char not_mark) {
      return std::ranges::any_of(rows, [&](const SampleRow& row) {
        return column < row.cells.size() && shows(row.cells[column], mark, not_mark);
      });
    };
    const bool has_usual = any_shows(usual, other);
    const bool has_other = any_shows(other, usual);
    styles.push_back({.mark = has_other && !has_usual ? other : usual, .doubted = has_other == has_usual});
    any_usual = any_usual || has_usual;
    any_other = any_other || has_other;
  }
  for (NumberStyle& style : styles) style.doubted = style.doubted && any_other && !any_usual;
  return styles;
}

// The file's first rows as one separator splits them, and which of them is then the header.
class Reading {
 public:
  Reading(const TableHead& head, std::size_t start, Dialect dialect, const TableOptions& options)
      : dialect_(dialect), no_header_(options.no_header) {
    sample(head, start);
    if (rows_.empty()) return;
    if (!no_header_) choose_header();
  }

  bool empty() const { return rows_.empty(); }
  char separator() const { return dialect_.separator; }
  const SampleRow& header() const { return rows_[header_]; }
  bool has_titles() const { return header_ > 0; }
  bool has_data() const { return no_header_ || header_ + 1 < rows_.size(); }

  // Of two readings, the one with the greater merit is the likelier.
  auto merit() const {
    const bool wide = header().cells.size() > 1 && !header().broken;
    const bool regular =
        wide && (header_ + 1 == rows_.size() || fits(rows_[header_ + 1], header())) && mostly_fits(header_);
    return std::tuple(wide, regular, -static_cast<int>(header_), wide ? fitting(header_) : 0);
  }

  bool starts_quoted() const {
    const auto quoted = [](const std::string& cell) { return cell.starts_with('"'); };
    return rows_[0].text.starts_with('"') || std::ranges::any_of(header().cells, quoted);
  }

  TableLayout layout(TableFormat format, std::size_t start) const {
    TableLayout layout{.format = format,
                       .names = header().cells,
                       .data_start = no_header_ ? start : header().end,
                       .numbers = {},
                       .dialect = dialect_,
                       .width = header().cells.size()};
    // A separator at the end of every row makes no column.
    const auto data = std::span(rows_).subspan(header_ + 1);
    std::size_t reach = std::max<std::size_t>(header().reach, 1);
    for (const SampleRow& row : data) reach = std::max(reach, row.reach);
    if (!no_header_) layout.names.resize(std::min(reach, layout.width));
    if (!data.empty() && std::ranges::all_of(data, [&](const SampleRow& row) {
          return row.cells.size() == layout.width + 1 && row.reach <= layout.width;
        })) {
      ++layout.width;
    }
    for (std::size_t i = 0; i < layout.names.size(); ++i) {
      if (no_header_ || layout.names[i].empty()) layout.names[i] = std::to_string(i + 1);
    }
    layout.numbers = number_styles(no_header_ ? std::span(rows_) : data, layout.names.size(), separator());
    layout.dialect.leading_spaces = !no_header_ && header().spaced;
    layout.dialect.trailing_spaces = !no_header_ && header().text.ends_with(' ');
    return layout;
  }

 private:
  void sample(const TableHead& head, std::size_t start) {
    RecordSplitter splitter(head.text.substr(start), dialect_);
    SplitRecord record;
    bool after_blank = false;
    rows_.reserve(kSampleRows);
    while (!splitter.done() && rows_.size() < kSampleRows) {
      splitter.split(record, kMostColumns + 1);
      if (record.fault == SplitRecord::Fault::kOpenQuote && !head.whole) break;
      if (!record.blank) {
        rows_.push_back(describe(record));
        rows_.back().end = start + splitter.position();
        rows_.back().after_blank = after_blank;
      }
      after_blank = record.blank;
    }
  }

  SampleRow describe(const SplitRecord& record) const {
    SampleRow row;
    row.text = record.text;
    row.cells.reserve(record.fields.size());
    row.broken = record.fault != SplitRecord::Fault::kNone;
    row.spaced = dialect_.leading_spaces && record.fields.size() > 1;
    for (const Field& field : record.fields) {
      std::string value(field.has_escapes ? field.text.size() : 0, ' ');
      if (!row.cells.empty()) {
        const char* before = field.text.data() - 1;
        row.spaced = row.spaced && before[*before == '"' ? -1 : 0] == ' ';
      }
      if (row.cells.emplace_back(trim(field.has_escapes ? field.unescape(value.data()) : field.text)).empty())
        continue;
      ++row.filled;
      row.reach = row.cells.size();
    }
    return row;
  }

  static bool fits(const SampleRow& row, const SampleRow& header) {
    return !row.broken && row.cells.size() >= header.reach && row.reach <= header.cells.size();
  }
  // The percentage of the rows below row `header` that have its width.
  std::size_t fitting(std::size_t header) const {
    const auto data = std::span(rows_).subspan(header + 1);
    const auto count =
        std::ranges::count_if(data, [&](const SampleRow& row) { return fits(row, rows_[header]); });
    return data.empty() ? 100 : 100 * static_cast<std::size_t>(count) / data.size();
  }
  bool mostly_fits(std::size_t header) const { return fitting(header) >= 50; }

  // A header that is not the first row must look like one: otherwise one column of values that hold the
  // separator would be read as titles above a table.
  bool may_follow_titles(std::size_t index) const {
    const SampleRow& row = rows_[index];
    const auto is_text = [](const std::string& cell) { return !cell.empty() && !plain_number(cell); };
    return !row.broken && std::ranges::any_of(row.cells, is_text) &&
           (index + 1 < rows_.size() ? mostly_fits(index) : row.after_blank);
  }

  void choose_header() {
    const std::size_t limit = std::min(rows_.size(), kMostTitles);
    // A title has one filled cell. ",value" is the header of an index and a column.
    const auto is_title = [](const SampleRow& row) {
      return row.filled < 2 && !(row.reach == 2 && row.cells.size() == 2);
    };
    while (header_ < limit && is_title(rows_[header_])) ++header_;
    if (header_ == limit || !may_follow_titles(header_)) header_ = 0;
    // Details of an export, as "name, value" rows, may stand above a blank row and a wider table.
    const auto wider = static_cast<std::size_t>(
        std::ranges::find_if(rows_, [](const SampleRow& row) { return row.reach > 2; }) - rows_.begin());
    if (wider < limit && rows_[wider].after_blank && rows_[wider].filled == rows_[wider].reach &&
        may_follow_titles(wider)) {
      header_ = wider;
    }
    // So may a row of a few group names, directly above a row that is all text.
    const auto has_number = [](const SampleRow& row) {
      return std::ranges::any_of(row.cells,
                                 [](const std::string& cell) { return plain_number(cell).has_value(); });
    };
    if (header_ + 2 < rows_.size()) {
      const SampleRow& below = rows_[header_ + 1];
      if (header().filled > 1 && 2 * header().filled <= below.filled &&
          below.filled == header().cells.size() && !has_number(below) && has_number(rows_[header_ + 2]))
        ++header_;
    }
  }

  Dialect dialect_;
  bool no_header_;
  std::vector<SampleRow> rows_;  // Without the blank ones.
  std::size_t header_ = 0;
};

// The separators that the file may have. Takes the line "sep=;" with which a file tells Excel.
std::string candidates(std::string_view text, std::size_t& start, std::string_view separators,
                       const TableOptions& options) {
  constexpr std::size_t kHintSize = 5;
  text.remove_prefix(start);
  if (text.size() > kHintSize && equal_ignoring_case(text.substr(0, 4), "sep=") &&
      is_line_break(text[kHintSize]) &&
      std::string_view(",\t;|:^~").find(text[4]) != std::string_view::npos) {
    separators = text.substr(4, 1);
    start += kHintSize + scan::break_length(text, kHintSize);
  }
  return options.delimiter ? std::string(1, *options.delimiter) : std::string(separators);
}

std::optional<TableLayout> detect_header(const TableHead& head, std::size_t start,
                                         const Convention& convention, const TableOptions& options) {
  const TableFormat format = convention.format;
  std::vector<Reading> readings;
  bool any_absent = false;
  for (const char separator : candidates(head.text, start, convention.separators, options)) {
    // The separators that do not occur all read the file alike.
    if (head.text.find(separator, start) == std::string_view::npos && std::exchange(any_absent, true))
      continue;
    Dialect dialect{.separator = separator == 0 ? ' ' : separator,
                    .quoted = convention.quoted,
                    .runs = separator == 0 || (separator == ' ' && !options.delimiter),
                    .leading_spaces = separator != '\t' && separator != ' ' && separator != 0};
    Reading reading(head, start, dialect, options);
    if (!dialect.quoted && !options.no_header && !reading.empty() && reading.starts_quoted()) {
      dialect.quoted = true;
      reading = Reading(head, start, dialect, options);
    }
    // With its own separator, a file of nothing but separators has no rows.
    if (reading.empty())
      return TableLayout{.format = format, .names = {}, .data_start = head.text.size(), .numbers = {}};
    readings.push_back(std::move(reading));
  }
  std::ranges::stable_sort(readings, std::greater(), [](const Reading& reading) {
    return std::tuple(reading.merit(), reading.separator() == '\t' && reading.header().cells.size() > 1,
                      reading.header().cells.size());
  });

  const Reading& best = readings[0];
  const SampleRow& header = best.header();
  if (!best.has_data() && !head.whole) return std::nullopt;
  const auto line = [&] { return count_line_ends({head.text.data(), header.text.data()}) + 1; };
  const auto fail = [&](std::string_view message) {
    throw Error(fmt::format("{}:{}: {}", head.path, line(), message));
  };
  if (header.broken && !options.no_header)
    fail("the header has an unclosed quote, or text after a closing one. Fix the line.");
  if (header.cells.size() > kMostColumns)
    fail(fmt::format("a table may have at most {} columns. Check --delimiter.", kMostColumns));
  if (readings.size() > 1 && readings[1].merit() == best.merit() && readings[1].header().cells.size() > 1 &&
      best.has_data() && best.separator() != '\t') {
    fail(fmt::format("the separator may be '{}' or '{}'. Name it with --delimiter.", best.separator(),
                     readings[1].separator()));
  }
  TableLayout layout = best.layout(format, start);
  layout.has_header = !options.no_header;
  if (best.has_titles()) layout.header_line = line();
  return layout;
}

}  // namespace

std::optional<TableLayout> detect_separated(const TableHead& head, std::size_t start,
                                            const TableOptions& options, const Convention& convention) {
  if (convention.is_header == nullptr) return detect_header(head, start, convention, options);
  while (start < head.text.size() &&
         convention.comment_marks.find(head.text[start]) != std::string_view::npos)
    start = std::min(head.text.find('\n', start), head.text.size() - 1) + 1;
  std::optional<TableLayout> layout = detect_header(head, start, convention, options);
  if (!layout || options.header || options.no_header || convention.is_header(layout->names)) return layout;
  TableOptions headless = options;
  headless.no_header = true;
  return detect_header(head, start, convention, headless);
}

// One column without a separator is what a job's own output may be.
bool is_tsv_line(std::string_view line) {
  return line.find('\t') != std::string_view::npos || line.find_first_of(",;|") == std::string_view::npos;
}

std::optional<TableLayout> detect_csv(const TableHead& head, std::size_t start, const TableOptions& options) {
  return detect_separated(head, start, options, {});
}

std::optional<TableLayout> detect_tsv(const TableHead& head, std::size_t start, const TableOptions& options) {
  return detect_separated(head, start, options,
                          {.format = TableFormat::kTsv, .separators = "\t", .quoted = false});
}

}  // namespace rankfold
