// docs/formats.md states these rules for users.
#include "rankfold/table/formats/csv/header.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "rankfold/table/columns.h"
#include "rankfold/table/formats/csv/sample.h"
#include "rankfold/text/row_marks.h"

namespace rankfold {
namespace {

using Sample = std::span<const SampleRow>;

// The percentage of the rows below the first that have its width.
std::size_t fitting(Sample rows) {
  const auto count = std::ranges::count_if(rows.subspan(1), [&](auto& row) { return row.fits(rows[0]); });
  return rows.size() == 1 ? 100 : 100 * static_cast<std::size_t>(count) / (rows.size() - 1);
}

// Some text, and no numbers but years.
bool could_be_names(const SampleRow& row) {
  return std::ranges::any_of(row.cells, is_text_cell) && std::ranges::all_of(row.cells, [](auto& cell) {
           return cell.empty() || is_text_cell(cell) || (cell.size() == 4 && count_leading_digits(cell) == 4);
         });
}

// Whether the first row is plainly a header: a word stands above a column of numbers or dates.
bool names_numbers(Sample rows) {
  const auto is_value = [](const std::string& cell) { return is_digit(cell[0]) || !is_text_cell(cell); };
  for (std::size_t i = 0; i < rows[0].reach; ++i) {
    int lead = 0;
    for (const SampleRow& row : rows.subspan(1)) {
      if (i < row.reach && !row.cells[i].empty()) lead += is_value(row.cells[i]) ? 1 : -1;
    }
    if (lead > 0 && !is_value(rows[0].cells[i])) return could_be_names(rows[0]);
  }
  return false;
}

// R's write.table leaves the name of its first column out.
bool lacks_first_name(Sample rows, char separator) {
  const std::size_t width = rows[0].cells.size();
  const bool is_usual = width > 1 && (separator == '\t' || separator == ' ');
  return rows[0].text.starts_with('"') &&
         std::ranges::all_of(rows.subspan(1),
                             [&](auto& row) {
                               return row.cells.size() == width + 1 && row.text.starts_with('"') &&
                                      (is_usual || !is_text_cell(row.cells[0]));
                             }) &&
         std::ranges::any_of(rows, [&](auto& row) { return row.reach > width; });
}

// The file as one separator reads it.
class Reading {
 public:
  Reading(const TableHead& head, std::size_t start, char separator, const TableOptions& options,
          const Convention& convention)
      : head_(&head), options_(&options), convention_(&convention) {
    using enum TableOptions::Quote;
    dialect_.runs = separator == TableOptions::kWhitespace ||
                    (separator == ' ' && convention.separators.find(' ') != std::string_view::npos);
    dialect_.separator = dialect_.runs ? ' ' : separator;
    dialect_.quoted = options.quote ? options.quote != kNone : convention.quoted;
    dialect_.backslash = options.quote == kBackslash;
    dialect_.leading_spaces = dialect_.separator != '\t' && dialect_.separator != ' ';
    start = skip_comments(start);
    rows_ = sample(start);
    if (rows_.empty()) return;
    if (!options.quote && !dialect_.quoted && (expects_header() || convention.is_header != nullptr) &&
        (rows_[0].text.starts_with('"') || (expects_header() && has_quoted_header()))) {
      dialect_.quoted = true;
      rows_ = sample(start);
    }
    if (!rows_.empty() && expects_header()) skip_titles();
  }

  bool empty() const { return rows_.empty(); }
  Sample table() const { return Sample(rows_).subspan(first_); }
  std::string option() const {
    return dialect_.runs ? "whitespace" : fmt::format("'{}'", dialect_.separator);
  }

  // Of two readings, the one with the greater merit is the likelier.
  auto merit() const {
    const SampleRow& first = table()[0];
    // The spaces in "1, 2" and in a row with tabs do not separate.
    const auto ends_in_mark = [](const std::string& cell) {
      return cell.ends_with(',') || cell.ends_with(';');
    };
    const bool wide = first.cells.size() > 1 && !first.broken &&
                      !(dialect_.runs && (first.text.find('\t') != std::string_view::npos ||
                                          std::ranges::any_of(first.cells, ends_in_mark)));
    const std::size_t fit = !wide ? 0 : has_row_names() ? 100 : fitting(table());
    return std::tuple(wide, fit >= 50, -static_cast<int>(first_), fit, wide && dialect_.separator == '\t',
                      wide && is_only_numbers(first.cells));
  }

  [[noreturn]] void fail(std::string_view message) const { head_->refuse_at(offset_of(table()[0]), message); }

  TableLayout layout() const {
    const SampleRow& first = table()[0];
    TableLayout layout{.format = convention_->format, .dialect = dialect_, .has_header = has_header()};
    refuse_doubts();
    const Sample data = table().subspan(layout.has_header ? 1 : 0);
    layout.data_start = layout.has_header ? first.end : offset_of(first);
    layout.names = layout.has_header ? first.cells : split_columns(options_->names);
    if (layout.names.empty()) layout.names.resize(first.cells.size());
    if (first.filled > 1 && !is_only_numbers(first.cells) && first.cells == layout.names)
      layout.header = first.text;
    if (layout.has_header && has_row_names()) layout.names.emplace(layout.names.begin());
    layout.has_row_names = layout.has_header && layout.names[0].empty();

    // A separator at the end of every row makes no column.
    layout.width = layout.names.size();
    const std::size_t reach = std::ranges::max(table(), {}, &SampleRow::reach).reach;
    if (layout.has_header) layout.names.resize(std::clamp<std::size_t>(reach, 1, layout.width));
    const auto has_one_more = [&](auto& row) {
      return row.cells.size() == layout.width + 1 && row.reach <= layout.width;
    };
    if (!data.empty() && std::ranges::all_of(data, has_one_more)) ++layout.width;
    for (std::size_t i = 0; i < layout.names.size(); ++i) {
      if (layout.names[i].empty()) layout.names[i] = std::to_string(i + 1);
    }
    layout.numbers = number_styles(data, layout.names.size(), dialect_.separator);
    layout.dialect.leading_spaces =
        layout.has_header ? first.spaced : std::ranges::all_of(data, &SampleRow::spaced);
    layout.dialect.trailing_spaces = layout.has_header && first.text.ends_with(' ');
    layout.doubts_quotes = !dialect_.quoted && !options_->quote && convention_->format == TableFormat::kTsv;
    if (first_ > 0 && layout.has_header) layout.header_line = line_of(first);
    layout.above =
        lines_above(head_->text.substr(0, offset_of(first)), *options_, convention_->comment_marks);
    return layout;
  }

 private:
  std::vector<SampleRow> sample(std::size_t start) const {
    return sample_rows(*head_, start, dialect_, options_->comment);
  }
  std::size_t offset_of(const SampleRow& row) const {
    return static_cast<std::size_t>(row.text.data() - head_->text.data());
  }
  std::uint64_t line_of(const SampleRow& row) const { return head_->line_at(offset_of(row)); }
  bool is_headless() const { return options_->no_header || !options_->names.empty(); }
  bool expects_header() const { return !is_headless() && convention_->is_header == nullptr; }
  bool has_row_names() const { return !is_headless() && lacks_first_name(table(), dialect_.separator); }

  bool has_quoted_header() const {
    // A title has no tab.
    const auto found = std::ranges::find_if(rows_, [](const SampleRow& row) { return row.cells.size() > 1; });
    const SampleRow& header = found != rows_.end() ? *found : rows_[0];
    return std::ranges::any_of(header.cells, [](const std::string& cell) { return cell.starts_with('"'); });
  }

  bool has_header() const {
    const SampleRow& first = table()[0];
    if (is_headless() || options_->header) return !is_headless();
    if (convention_->is_header != nullptr) return convention_->is_header(first.cells);
    // Quotes make names of numbers, unless the numbers below have them too.
    const auto is_like_first = [](auto& row) {
      return row.text.starts_with('"') && is_only_numbers(row.cells);
    };
    return !is_only_numbers(first.cells) ||
           (first.text.starts_with('"') && (table().size() == 1 || !is_like_first(table()[1])));
  }

  // Where the table starts, below the lines with a comment's mark that do not split as its rows do.
  std::size_t skip_comments(std::size_t start) const {
    const std::vector<std::string_view> marked =
        marked_lines(head_->text, start, *options_, convention_->comment_marks);
    const auto is_prose = [](std::string_view line) {
      return line.size() == 1 || line[1] == ' ' || line[1] == line[0];
    };
    const auto offset = [&](std::string_view line) {
      return static_cast<std::size_t>(line.data() - head_->text.data());
    };
    if (marked.empty()) return start;
    std::vector<SampleRow> below = sample(start);
    if (below.empty() && !is_prose(marked.back())) below = sample(offset(marked.back()));
    if (below.empty()) return start;
    const SampleRow& next = below[0];
    for (auto line = marked.rbegin(); line != marked.rend(); ++line) {
      const std::vector<SampleRow> row = sample_rows({.path = {}, .text = *line}, 0, dialect_, {});
      if (row.empty() || row[0].cells.size() != next.cells.size() || (row[0].spaced && !next.spaced)) break;
      const bool above_numbers = is_only_numbers(next.cells) && !options_->header;
      const bool is_comment = is_prose(*line) ? !expects_header() || above_numbers || could_be_names(next)
                                              : !expects_header() && above_numbers && next.cells.size() > 1;
      if (is_comment) break;
      start = offset(*line);
      if (is_prose(*line)) break;
    }
    return start;
  }

  void skip_titles() {
    constexpr std::size_t kMostTitles = 30;
    const Sample rows = rows_;
    const auto first_with = [&](auto test) {
      const Sample top = rows.first(std::min(rows.size(), kMostTitles));
      const auto found = std::ranges::find_if(top, test);
      return found == top.end() ? 0 : static_cast<std::size_t>(found - top.begin());
    };
    const auto starts_table = [&](std::size_t row) {
      return row > 0 && !rows[row].broken && fitting(rows.subspan(row)) >= 50;
    };
    if (has_row_names()) return;
    // A title has one filled cell. ",value" is the header of an index and a column.
    const std::size_t wide =
        first_with([](auto& row) { return row.filled > 1 || (row.reach == 2 && row.cells.size() == 2); });
    // The details of an export are "name, value" rows above a blank row and a wider table.
    const std::size_t wider = first_with([](auto& row) { return row.reach > 2; });
    if (wider > wide && starts_table(wider) && wider + 1 < rows.size() && rows[wider].after_blank &&
        rows[wider].filled == rows[wider].reach && could_be_names(rows[wider])) {
      first_ = wider;
    } else if (starts_table(wide)) {
      // The titles may be the header and values of one column, or a header that lacks names.
      const SampleRow& row = rows[wide];
      const bool is_padded = rows[0].cells.size() > 1;
      const bool is_set_apart = std::ranges::any_of(rows.subspan(1, wide), &SampleRow::after_blank);
      const int signs =
          (is_set_apart ? 1 : 0) +
          (could_be_names(row) && !row.spaced && (wide + 1 < rows.size() || row.after_blank) ? 1 : 0) +
          (row.reach > 2 || (dialect_.separator == '\t' && !is_padded) ? 1 : 0);
      is_in_doubt_ = (signs < 2 || (options_->header && !is_set_apart)) && !names_numbers(rows.subspan(wide));
      const bool is_first_row = options_->header || (is_padded && row.reach == 2) ||
                                (!is_padded && fitting(rows.subspan(wide)) == 50);
      if (!is_in_doubt_ || !is_first_row) first_ = wide;
    }
    // A few names of groups may stand directly above the names of the columns.
    const Sample top = table();
    if (top.size() > 2 && top[0].filled > 1 && 2 * top[0].filled <= top[1].filled &&
        top[1].filled == top[0].cells.size() && names_numbers(top.subspan(1)))
      ++first_;
  }

  void refuse_doubts() const {
    const SampleRow& first = table()[0];
    if (first.broken && has_header())
      fail("the header has an unclosed quote, or text after a closing one. Fix the line, or see --quote.");
    if (first.cells.size() > kMostColumns)
      fail(fmt::format("a table may have at most {} columns. Check --delimiter.", kMostColumns));
    if (has_header() &&
        std::ranges::any_of(first.cells, [](auto& cell) { return cell.size() > kLongestName; }))
      fail(fmt::format("a column's name may have at most {} bytes. Check --delimiter, or pass --no-header.",
                       kLongestName));
    const std::size_t named = split_columns(options_->names).size();
    const auto has_named = [&](const SampleRow& row) {
      return row.reach <= named && named <= row.cells.size();
    };
    if (named > 0 && std::ranges::none_of(rows_, has_named))
      fail(fmt::format("the row has {} cells, and --names gives {}. Name each, or check --delimiter.",
                       first.cells.size(), named));
    if (!is_in_doubt_ || first_ == 0) return;
    fail(fmt::format(
        "the table may start here, below titles, or at {}. Pass --skip-lines {} if it starts here, or {}.",
        excerpt(rows_[0].text), line_of(first) - 1,
        rows_[0].cells.size() > 1    ? "--header if that is its header"
        : dialect_.separator == '\t' ? "--delimiter '|' if it has one column"
                                     : "--delimiter tab if it has one column"));
  }

  const TableHead* head_;
  const TableOptions* options_;
  const Convention* convention_;
  Dialect dialect_;
  std::vector<SampleRow> rows_;
  std::size_t first_ = 0;     // The row below the titles.
  bool is_in_doubt_ = false;  // They may be no titles.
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

}  // namespace

std::optional<TableLayout> detect_separated(const TableHead& head, std::size_t start,
                                            const TableOptions& options, const Convention& convention) {
  std::vector<Reading> readings;
  bool any_absent = false;
  for (const char separator : candidates(head.text, start, convention.separators, options)) {
    // The separators that do not occur all read the file alike.
    if (head.text.find(separator, start) == std::string_view::npos && std::exchange(any_absent, true))
      continue;
    // With its own separator, a file of nothing but separators has no rows.
    if (!readings.emplace_back(head, start, separator, options, convention).empty()) continue;
    if (!head.whole) return std::nullopt;
    return TableLayout{
        .format = convention.format, .names = split_columns(options.names), .data_start = head.text.size()};
  }
  std::ranges::stable_sort(readings, std::greater(), [](const Reading& reading) {
    return std::pair(reading.merit(), std::get<0>(reading.merit()) ? reading.table()[0].cells.size() : 0);
  });
  const Reading& best = readings[0];
  const bool is_one_row = best.table().size() == 1;
  if (is_one_row && !head.whole) return std::nullopt;
  if (readings.size() > 1 && readings[1].merit() == best.merit() && std::get<0>(best.merit()) &&
      (!is_one_row || convention.is_header != nullptr)) {
    best.fail(fmt::format("the cells may be separated in two ways. Pass --delimiter {} or --delimiter {}.",
                          best.option(), readings[1].option()));
  }
  return best.layout();
}

}  // namespace rankfold
