#include "rankfold/table/formats/csv/sample.h"

#include <algorithm>
#include <utility>

#include "rankfold/table/formats/csv/splitter.h"
#include "rankfold/text/ascii.h"

namespace rankfold {

std::vector<SampleRow> sample_rows(const TableHead& head, std::size_t start, const Dialect& dialect,
                                   std::string_view comment) {
  constexpr std::size_t kSampleRows = 60;
  // Fewer rows are taken if they are very wide or long.
  constexpr std::size_t kLeastRows = 3;
  constexpr std::size_t kMostBytes = std::size_t{8} << 20;
  std::size_t bytes = 0;
  std::vector<SampleRow> rows;
  RecordSplitter splitter(head.text.substr(start), dialect);
  SplitRecord record;
  for (bool after_blank = false; !splitter.done() && rows.size() < kSampleRows;) {
    if (bytes > kMostBytes && rows.size() >= kLeastRows) break;
    if (splitter.skip_comment(comment)) continue;
    splitter.split(record, kMostColumns + 1);
    if (record.fault == SplitRecord::Fault::kOpenQuote && !head.whole) break;
    const bool was_blank = std::exchange(after_blank, record.blank);
    if (record.blank) continue;
    SampleRow& row = rows.emplace_back(SampleRow{.text = record.text,
                                                 .end = start + splitter.position(),
                                                 .after_blank = was_blank,
                                                 .spaced = dialect.leading_spaces && record.fields.size() > 1,
                                                 .broken = record.fault != SplitRecord::Fault::kNone});
    row.cells.reserve(record.fields.size());
    for (const Field& field : record.fields) {
      if (!row.cells.empty()) row.spaced = row.spaced && *(field.text.data() - (field.quoted ? 2 : 1)) == ' ';
      std::string value(field.has_escapes ? field.text.size() : 0, ' ');
      const std::string_view cell =
          trim(field.has_escapes ? field.unescape(value.data()) : field.text).substr(0, kLongestName + 1);
      bytes += sizeof(std::string) + cell.size();
      if (row.cells.emplace_back(cell).empty()) continue;
      ++row.filled;
      row.reach = row.cells.size();
    }
  }
  return rows;
}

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

}  // namespace rankfold
