// The parser of CSV and TSV.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "rankfold/base/bytes.h"
#include "rankfold/table/formats/csv/csv.h"
#include "rankfold/table/formats/csv/splitter.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

using Totals = TableOptions::Totals;

// A quick test of a padded row's start, for is_totals().
bool may_be_totals(const char* row) {
  const std::uint32_t start = load<std::uint32_t>(row) | 0x20202020;
  return start == load<std::uint32_t>("tota") || start == load<std::uint32_t>("gran");
}

// A label, then numbers and empty cells, some of each.
bool is_totals(std::span<const Field> fields) {
  std::string_view label = trim(fields[0].text);
  if (label.ends_with(':')) label.remove_suffix(1);
  const auto is_label = [&](std::string_view word) { return equal_ignoring_case(label, word); };
  if (!is_label("total") && !is_label("totals") && !is_label("grand total")) return false;
  std::size_t empty = 0;
  for (const Field& field : fields.subspan(1)) {
    Decimal number;
    const NumberStatus status = read_number(field.text, {}, number);
    if (status == NumberStatus::kNotANumber) return false;
    empty += status == NumberStatus::kEmpty ? 1 : 0;
  }
  return empty > 0 && empty + 1 < fields.size();
}

class DelimitedParser final : public RecordParser {
 public:
  DelimitedParser(const TableLayout& layout, std::vector<CellSource> sources)
      : dialect_(layout.dialect),
        width_(layout.width),
        columns_(layout.names.size()),
        totals_(layout.totals),
        sources_(std::move(sources)) {}

  void parse(std::string_view block, RowBatch& batch) override {
    RecordSplitter splitter(block, dialect_);
    const bool padded = dialect_.leading_spaces || dialect_.trailing_spaces || dialect_.runs;
    while (!splitter.done()) {
      if (padded || !take_regular_rows(block, splitter, batch)) take_any_row(splitter, batch);
    }
  }

 private:
  // Takes rows for as long as they have exactly the expected marks: width_ - 1 separators and a line end.
  bool take_regular_rows(std::string_view block, RecordSplitter& splitter, RowBatch& batch) const {
    const std::size_t width = width_;
    const auto marks = splitter.marks(width);
    const std::size_t most = std::min(marks.size() / width, batch.room());
    const char* const base = splitter.base();
    const char* const block_end = block.data() + block.size();
    const char separator = dialect_.separator;
    // No cell starts with a byte that UTF-8 lacks.
    const char quote = dialect_.quoted ? '"' : '\xFF';
    const std::span<const CellSource> sources = sources_;
    const std::size_t columns = columns_;
    const std::size_t stride = batch.width();
    std::string_view* cells = batch.cells(batch.size());
    std::string_view* const records = &batch.record(batch.size());

    const char* start = block.data() + splitter.position();
    std::size_t rows = 0;
    for (const scan::Offset* ends = marks.data(); rows < most; ++rows, ends += width, cells += stride) {
      const char* const end = base + ends[width - 1];
      unsigned irregular = is_line_break(*end) ? 0 : 1;
#pragma GCC unroll 4
      for (std::size_t i = 0; i + 1 < width; ++i)
        irregular |= static_cast<unsigned char>(base[ends[i]] ^ separator);
      if (irregular != 0 || (columns < width && ends[width - 1] != ends[columns - 1] + width - columns))
        break;
      records[rows] = {start, end};
      if ((*start == separator || static_cast<unsigned char>(*start) <= ' ') && is_blank(records[rows]))
        break;
      if (may_be_totals(*start == quote ? start + 1 : start)) break;
      for (const CellSource& source : sources) {
        const char* const first = source.field == 0 ? start : base + ends[source.field - 1] + 1;
        const std::ptrdiff_t quoted = *first == quote ? 1 : 0;
        cells[source.slot] = {first + quoted, base + ends[source.field] - quoted};
      }
      start = end + 1;
      if (*end == '\r' && start < block_end && *start == '\n') ++start;
    }
    splitter.advance(rows * width, static_cast<std::size_t>(start - block.data()));
    batch.commit_rows(rows);
    return rows > 0 && rows == most;
  }

  bool is_blank(std::string_view record) const {
    return std::ranges::all_of(record,
                               [&](char c) { return c == dialect_.separator || c == ' ' || c == '\t'; });
  }

  void take_any_row(RecordSplitter& splitter, RowBatch& batch) {
    splitter.split(record_, width_);
    if (record_.blank) return;
    const auto is_filled = [](const Field& field) { return !trim(field.text).empty(); };
    if (record_.fault != SplitRecord::Fault::kNone || record_.field_count < columns_ ||
        record_.field_count > width_ ||
        std::ranges::any_of(std::span(record_.fields).subspan(columns_), is_filled)) {
      batch.reject(record_.text, explain());
      return;
    }
    if (totals_ != Totals::kKeep && is_totals(std::span(record_.fields).first(columns_))) {
      if (totals_ == Totals::kSkip) return;
      batch.reject(record_.text,
                   BadRecord("the row looks like a spreadsheet's totals, which would count twice",
                             "Pass --totals skip or --totals keep"));
      return;
    }
    std::string_view* cells = batch.cells(batch.size());
    for (const CellSource& source : sources_) {
      const Field& field = record_.fields[source.field];
      cells[source.slot] = field.has_escapes ? field.unescape(batch.allocate(field.text.size())) : field.text;
    }
    batch.commit(record_.text);
  }

  BadRecord explain() const {
    // A stray quote takes the following lines with it.
    const std::uint64_t breaks = count_line_ends(record_.text);
    const std::string extent = breaks == 0 ? "" : fmt::format(", in a record of {} lines", breaks + 1);
    if (record_.fault == SplitRecord::Fault::kOpenQuote) return BadRecord("a quote is never closed" + extent);
    if (record_.fault == SplitRecord::Fault::kTextAfterQuote) {
      return BadRecord("text follows a closing quote" + extent, "Double each quote inside a quoted field");
    }
    const std::string cause = fmt::format("expected {} field{}, found {}{}", columns_,
                                          columns_ == 1 ? "" : "s", record_.field_count, extent);
    return columns_ == 1 ? BadRecord(cause, "Fix the line, or name the separator with --delimiter")
                         : BadRecord(cause);
  }

  Dialect dialect_;
  std::size_t width_;
  std::size_t columns_;
  Totals totals_;
  std::vector<CellSource> sources_;
  SplitRecord record_;
};

}  // namespace

std::unique_ptr<RecordParser> make_delimited_parser(const TableLayout& layout, const ParserRequest& request) {
  return std::make_unique<DelimitedParser>(layout, request.sources);
}

}  // namespace rankfold
