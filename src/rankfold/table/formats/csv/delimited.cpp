// The parser of CSV and TSV.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "rankfold/base/bytes.h"
#include "rankfold/table/formats/csv/csv.h"
#include "rankfold/table/formats/csv/splitter.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/row_marks.h"
#include "rankfold/text/utf8.h"

namespace rankfold {
namespace {

using Totals = TableOptions::Totals;

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// A label, then numbers and empty cells, some of each. No spreadsheet quotes an empty cell and not the label,
// so that is how rankfold writes such a row of data.
bool is_totals(std::span<const Field> fields) {
  if (!is_totals_label(fields[0].text)) return false;
  std::size_t empty = 0;
  for (const Field& field : fields.subspan(1)) {
    if (is_text_cell(field.text)) return false;
    if (!trim(field.text).empty()) continue;
    if (field.quoted && !fields[0].quoted) return false;
    ++empty;
  }
  return empty > 0 && empty + 1 < fields.size();
}

// Tells, from its first three bytes and with one branch, that a row starts in none of up to eight ways.
class RowStarts {
 public:
  // Each place has the bytes that may stand there. Any may stand in the places that are left out.
  void add(std::initializer_list<std::string_view> places) {
    const auto bit = static_cast<std::uint8_t>(1U << count_++);
    for (std::size_t i = 0; i < bits_.size(); ++i) {
      const std::string_view bytes = i < places.size() ? places.begin()[i] : "";
      for (const char byte : bytes) bits_[i][static_cast<std::uint8_t>(byte)] |= bit;
      if (bytes.empty()) std::ranges::for_each(bits_[i], [bit](std::uint8_t& bits) { bits |= bit; });
    }
  }
  void add_prefix(std::string_view text) {
    const auto at = [&](std::size_t i) { return text.substr(std::min(i, text.size()), 1); };
    if (!text.empty()) add({at(0), at(1), at(2)});
  }
  bool may_match(const char* row) const {
    const auto bits = [&](std::size_t i) { return bits_[i][static_cast<std::uint8_t>(row[i])]; };
    return (bits(0) & bits(1) & bits(2)) != 0;
  }

 private:
  std::array<std::array<std::uint8_t, 256>, 3> bits_{};
  unsigned count_ = 0;
};

class DelimitedParser final : public RecordParser {
 public:
  DelimitedParser(const TableLayout& layout, std::vector<CellSource> sources)
      : dialect_(layout.dialect),
        width_(layout.width),
        columns_(layout.names.size()),
        totals_(layout.totals),
        header_(layout.header),
        comment_(layout.comment),
        sources_(std::move(sources)) {
    odd_starts_.add({std::string(" \t\r\n") + dialect_.separator});
    odd_starts_.add({"tT", "oO", "tT"});
    odd_starts_.add({"gG", "rR", "aA"});
    odd_starts_.add({"\"", "tTgG", "oOrR"});
    odd_starts_.add_prefix(header_);
    odd_starts_.add_prefix(kByteOrderMark);
    odd_starts_.add_prefix(comment_);
  }

  void parse(std::string_view block, RowBatch& batch) override {
    RecordSplitter splitter(block, dialect_);
    const bool padded = dialect_.leading_spaces || dialect_.trailing_spaces || dialect_.runs;
    while (!splitter.done()) {
      if (padded || !take_regular_rows(block, splitter, batch)) take_any_row(splitter, batch);
    }
    if (block.empty() || is_line_break(block.back())) batch.passed_over.add(PassedOver::kBlank);
  }

 private:
  // Takes rows for as long as they have exactly the expected marks: width_ - 1 separators and a line end.
  bool take_regular_rows(std::string_view block, RecordSplitter& splitter, RowBatch& batch) const {
    const std::size_t width = width_;
    const auto marks = splitter.marks(width);
    const std::size_t most = std::min(marks.size() / width, batch.room());
    const bool are_regular = splitter.are_regular(width);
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
      if (!are_regular) {
        unsigned irregular = is_line_break(*end) ? 0 : 1;
#pragma GCC unroll 4
        for (std::size_t i = 0; i + 1 < width; ++i)
          irregular |= static_cast<unsigned char>(base[ends[i]] ^ separator);
        if (irregular != 0) break;
      }
      if (columns < width && ends[width - 1] != ends[columns - 1] + width - columns) break;
      records[rows] = {start, end};
      if (odd_starts_.may_match(start) && may_be_no_row(records[rows])) break;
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

  [[gnu::noinline]] bool may_be_no_row(std::string_view record) const {
    const auto is_blank = [&](char c) { return c == dialect_.separator || c == ' ' || c == '\t'; };
    const std::string_view label = record.substr(record.starts_with('"') ? 1 : 0, 4);
    return std::ranges::all_of(record, is_blank) || equal_ignoring_case(label, "tota") ||
           equal_ignoring_case(label, "gran") || repeats_header(record) ||
           (!comment_.empty() && record.starts_with(comment_));
  }

  // As in files that cat has joined.
  bool repeats_header(std::string_view record) const {
    consume(record, kByteOrderMark);
    return !header_.empty() && record == header_;
  }

  void take_any_row(RecordSplitter& splitter, RowBatch& batch) {
    if (splitter.skip_comment(comment_)) return batch.passed_over.add(PassedOver::kComment);
    splitter.split(record_, width_);
    if (record_.blank) return batch.passed_over.add(PassedOver::kBlank);
    if (repeats_header(record_.text)) return batch.passed_over.add(PassedOver::kRepeatedHeader);
    const auto is_filled = [](const Field& field) { return !trim(field.text).empty(); };
    if (record_.fault != SplitRecord::Fault::kNone || record_.field_count < columns_ ||
        record_.field_count > width_ ||
        std::ranges::any_of(std::span(record_.fields).subspan(columns_), is_filled)) {
      batch.reject(record_.text, explain());
      return;
    }
    if (totals_ != Totals::kKeep && is_totals(std::span(record_.fields).first(columns_))) {
      if (totals_ == Totals::kSkip) return batch.passed_over.add(PassedOver::kTotals);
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
    const std::string_view line = record_.text.substr(0, record_.text.find_first_of("\r\n"));
    if (record_.fault != SplitRecord::Fault::kNone) {
      const bool is_open = record_.fault == SplitRecord::Fault::kOpenQuote;
      const std::string cause =
          (is_open ? "a quote is never closed" : "text follows a closing quote") + extent;
      const bool has_backslash =
          !dialect_.backslash && (is_open ? line : record_.text).find("\\\"") != std::string_view::npos;
      const std::string remedy = has_backslash ? "Pass --quote backslash if \\\" stands for a quote"
                                 : is_open
                                     ? "Close it, or pass --quote none if quotes are ordinary characters"
                                     : "Double each quote inside a quoted field";
      // To skip it would be to drop the rest of the file.
      return is_open && breaks > 0 ? BadRecord(cause + ". " + remedy, "") : BadRecord(cause, remedy);
    }
    const std::string cause = fmt::format("expected {} field{}, found {}{}", columns_,
                                          columns_ == 1 ? "" : "s", record_.field_count, extent);
    const auto opens_quote = [](const Field& field) { return field.text.starts_with('"'); };
    if (line.starts_with('#')) return BadRecord(cause, "Pass --comment '#' if such lines are comments");
    if (!dialect_.quoted && std::ranges::any_of(record_.fields, opens_quote))
      return BadRecord(cause, "Pass --quote double if quotes enclose cells");
    if (dialect_.separator == ' ' && !dialect_.runs && line.find("  ") != std::string_view::npos)
      return BadRecord(cause, "Pass --delimiter whitespace if the columns are aligned");
    return columns_ == 1 ? BadRecord(cause, "Fix the line, or name the separator with --delimiter")
                         : BadRecord(cause);
  }

  Dialect dialect_;
  std::size_t width_;
  std::size_t columns_;
  Totals totals_;
  std::string header_;
  std::string comment_;
  RowStarts odd_starts_;  // Of the lines that may be no rows.
  std::vector<CellSource> sources_;
  SplitRecord record_;
};

}  // namespace

std::unique_ptr<RecordParser> make_delimited_parser(const TableLayout& layout, const ParserRequest& request) {
  return std::make_unique<DelimitedParser>(layout, request.sources);
}

}  // namespace rankfold
