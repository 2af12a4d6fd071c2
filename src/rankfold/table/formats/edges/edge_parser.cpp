// The parser of edge lists, adjacency lists and matrices.
#include <fmt/core.h>

#include <algorithm>

#include "rankfold/table/formats/edges/edges.h"
#include "rankfold/table/formats/edges/fields.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/integer_ids.h"
#include "rankfold/text/lines.h"

namespace rankfold {
namespace {

class EdgeParser final : public RecordParser {
 public:
  EdgeParser(const TableLayout& layout, std::vector<CellSource> sources)
      : layout_(layout), edges_(*layout.edges), columns_(layout.names.size()), sources_(std::move(sources)) {
    for (const CellSource& source : sources_) needed_ = std::max(needed_, source.field + 1);
  }

  void parse(std::string_view block, RowBatch& batch) override {
    const bool may_be_regular = layout_.format == TableFormat::kEdges && layout_.comment.empty();
    // Twice as much is left to take_line() each time that the fast way gets nowhere.
    for (std::size_t stretch = 0;; stretch = std::max<std::size_t>(2 * stretch, 16)) {
      while (const std::size_t taken = may_be_regular ? take_regular_rows(block, batch) : 0) {
        block.remove_prefix(taken);
        if (taken > scan::kWindow / 2) stretch = 0;
      }
      const std::size_t end =
          may_be_regular ? std::min(block.find_first_of("\r\n", stretch), block.size()) : block.size();
      for_each_line(block.substr(0, end), [&](std::string_view line) { take_line(line, batch); });
      if (end == block.size()) return;
      block.remove_prefix(end + scan::break_length(block, end));
    }
  }

 private:
  // Takes the leading lines of one window that have every field, with nothing to trim. Returns their length.
  std::size_t take_regular_rows(std::string_view block, RowBatch& batch) const {
    if (columns_ == 2 && sources_.size() == 2)
      return take_rows(block, std::integral_constant<std::size_t, 2>(), std::array{sources_[0], sources_[1]},
                       batch);
    return take_rows(block, columns_, std::span(sources_), batch);
  }

  // A template, so that the loops over the usual two columns are unrolled.
  template <class Count, class Sources>
  std::size_t take_rows(std::string_view block, Count columns, Sources sources, RowBatch& batch) const {
    const std::string_view window = block.substr(0, scan::kWindow);
    if (layout_.dialect.runs && window.find('\t') != std::string_view::npos) return 0;
    const char separator = layout_.dialect.separator;
    const std::string_view header = layout_.header;
    const char* const text = block.data();
    const auto is_space = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
    scan::Offsets ends;
    const std::size_t breaks = scan::find_breaks(window, separator, ends.data());
    const std::size_t stride = batch.width();
    const scan::Offset* at = ends.data();
    std::size_t start = 0;
    for (std::size_t left = breaks / columns; left > 0;) {
      const std::size_t most = std::min(left, batch.room());
      std::string_view* cells = batch.cells(batch.size());
      std::string_view* const records = &batch.record(batch.size());
      std::size_t rows = 0;
      for (; rows < most; ++rows, at += columns, cells += stride) {
        const std::size_t last = at[columns - 1];
        const std::string_view line(text + start, text + last);
        bool is_regular = text[start] != '#' && text[start] != '%' && line != header;
        for (std::size_t field = 0, first = start; is_regular && field < columns; first = at[field++] + 1U) {
          const std::size_t end = at[field];
          is_regular = (text[end] == separator) != (field + 1 == columns) && end != first &&
                       !is_space(text[first]) && !is_space(text[end - 1]);
        }
        if (!is_regular) break;
        for (const CellSource& source : sources) {
          cells[source.slot] = {text + (source.field == 0 ? start : at[source.field - 1] + 1U),
                                text + at[source.field]};
        }
        records[rows] = line;
        start = last + scan::break_length(block, last);
      }
      batch.commit_rows(rows);
      left = rows == most ? left - rows : 0;
    }
    return start;
  }

  void take_line(std::string_view line, RowBatch& batch) {
    split_fields(line, layout_.dialect, edges_.split_at, fields_);
    if (fields_.empty()) return batch.passed_over.add(PassedOver::kBlank);
    if (is_comment(line)) return batch.passed_over.add(PassedOver::kComment);
    if (line == layout_.header) return batch.passed_over.add(PassedOver::kRepeatedHeader);
    if (layout_.format == TableFormat::kAdjacency) return take_targets(line, batch);
    if (edges_.matrix) ++edges_.matrix->entries;
    if (!has_fitting_width()) {
      return batch.reject(line,
                          BadRecord(fmt::format("expected {} fields, found {}", columns_, fields_.size())));
    }
    fields_.resize(columns_, line.substr(line.size()));
    if (edges_.matrix && !check_indices(line, batch)) return;
    add_row(fields_, line, batch);
  }

  // After a header, or among ids of text, a line that could be a link is one.
  bool is_comment(std::string_view line) const {
    if (!layout_.comment.empty() && line.starts_with(layout_.comment)) return true;
    if (layout_.has_header || !has_comment_mark(trim(line))) return false;
    if (edges_.has_numbers_for_ids || is_remark(trim(line))) return true;
    return layout_.format != TableFormat::kAdjacency && !has_fitting_width();
  }

  // Empty fields at a row's end may be left out, unless runs of spaces separate: then any may be the one.
  bool has_fitting_width() const {
    const std::size_t count = fields_.size();
    if (layout_.width == kAnyWidth) return count >= needed_;
    return count <= columns_ &&
           count >= (layout_.dialect.runs ? columns_ : std::min<std::size_t>(columns_, 2));
  }

  bool check_indices(std::string_view line, RowBatch& batch) {
    MatrixTally& matrix = *edges_.matrix;
    for (std::string_view& index : std::span(fields_).first(2)) {
      index = plain_index(index);
      if (small_integer(index) - 1 < matrix.size) continue;
      batch.reject(line,
                   BadRecord(fmt::format("{} is not a number from 1 to {}", excerpt(index), matrix.size)));
      return false;
    }
    matrix.note_place(small_integer(fields_[0]), small_integer(fields_[1]));
    return true;
  }

  void take_targets(std::string_view line, RowBatch& batch) const {
    if (fields_.size() == 1) add_row(std::array{fields_[0], line.substr(line.size())}, line, batch);
    for (const std::string_view target : std::span(fields_).subspan(1)) {
      if (!target.empty()) add_row(std::array{fields_[0], target}, line, batch);
    }
  }

  void add_row(std::span<const std::string_view> fields, std::string_view line, RowBatch& batch) const {
    std::string_view* const cells = batch.cells(batch.size());
    for (const CellSource& source : sources_) cells[source.slot] = fields[source.field];
    batch.commit(line);
  }

  TableLayout layout_;
  EdgeLayout edges_;
  std::size_t columns_;
  std::size_t needed_ = 0;
  std::vector<CellSource> sources_;
  std::vector<std::string_view> fields_;
};

}  // namespace

std::unique_ptr<RecordParser> make_edge_parser(const TableLayout& layout, const ParserRequest& request) {
  return std::make_unique<EdgeParser>(layout, request.sources);
}

}  // namespace rankfold
