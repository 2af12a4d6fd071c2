#include "rankfold/table/reading/scanner.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "rankfold/table/cell.h"
#include "rankfold/table/expression/program.h"
#include "rankfold/table/formats/format.h"
#include "rankfold/table/reading/json_numbers.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

RowShape shape_of(const TableQuery& query, std::string_view path) {
  RowShape shape{.names = query.cell_names(), .file = std::string(path)};
  for (const std::string& name : shape.names) shape.values.push_back({.column = name});
  shape.types.resize(shape.names.size());
  return shape;
}

}  // namespace

TableScanner::TableScanner(const TableQuery& query, std::string_view path, TableLayout layout,
                           const RowSink& sink)
    : query_(query), sink_(sink), layout_(std::move(layout)), shape_(shape_of(query, path)) {
  if (layout_.names.empty() && !layout_.has_any_column) {
    batch_.emplace(shape_.names.size(), [this] { drain(); });
    return;
  }
  bind(std::string(path));
  if (const auto make_parser = format_of(layout_.format).text.make_parser)
    parser_ = make_parser(layout_, {sources_, !query.all_columns.empty()});
}

TableScanner::~TableScanner() = default;

bool TableScanner::may_pass(const std::function<CellRange(std::size_t field)>& range_of) const {
  const auto bound = [](std::optional<std::string> cell) {
    return cell ? expression::Scalar(std::move(*cell)) : expression::Scalar();
  };
  return !program_ || program_->may_pass([&](std::size_t field) {
    CellRange cells = range_of(field);
    return expression::Range{.least = bound(std::move(cells.least)),
                             .greatest = bound(std::move(cells.greatest)),
                             .may_be_null = cells.may_be_missing,
                             .may_have_values = cells.may_have_values};
  });
}

bool TableScanner::has_seen(std::size_t index) const {
  return parser_ && (!wanted_fields_[index] || parser_->has_seen(*wanted_fields_[index]));
}

void TableScanner::begin_block(const Block& block) {
  if (parser_) parser_->begin_block(block);
}

void TableScanner::scan(std::string_view block) {
  if (!parser_) return;
  parser_->parse(block, *batch_);
  batch_->flush();
}

bool TableScanner::may_find_more_faults() const {
  return !parser_ || program_->has_work() || !conversions_.empty() ||
         (layout_.has_any_column && !query_.all_columns.empty());
}

void TableScanner::scan_good_lines(std::span<const std::string_view> lines, std::size_t unused_cells) {
  const bool needs_cells =
      std::ranges::any_of(sources_, [&](const CellSource& source) { return source.slot >= unused_cells; });
  for (const std::string_view line : lines)
    needs_cells ? parser_->parse(line, *batch_) : batch_->commit(line);
  batch_->flush();
}

void TableScanner::drain() {
  RowBatch& batch = *batch_;
  if (query_.with_record) {
    for (std::size_t row = 0; row < batch.size(); ++row)
      batch.cells(row)[shape_.names.size() - 1] = batch.record(row);
  }
  const std::size_t size =
      program_ && (program_->has_work() || !conversions_.empty()) ? refine() : batch.size();
  if (size > 0)
    sink_.use(
        {.cells = batch.cells(0), .stride = batch.width(), .size = size, .shape = &shape_, .batch = &batch});
  // Several steps may read a row, and each reject it.
  std::ranges::stable_sort(batch.faults, {}, &RowBatch::Fault::record);
  const char* previous = nullptr;
  for (const RowBatch::Fault& fault : batch.faults) {
    if (std::exchange(previous, fault.record) != fault.record) sink_.reject(fault.record, fault.cause);
  }
}

// Moves the rows that pass the tests to the front, with their computed cells, and returns their number.
std::size_t TableScanner::refine() {
  RowBatch& batch = *batch_;
  std::span<std::uint16_t> rows = program_->run(batch);
  if (!conversions_.empty()) {
    std::size_t converted = 0;
    for (const std::uint16_t row : rows) {
      try {
        for (const Conversion& conversion : conversions_)
          convert(conversion, batch.cells(row)[conversion.slot]);
        rows[converted++] = row;
      } catch (const BadRecord& cause) {
        batch.faults.push_back({batch.record(row).data(), cause});
      }
    }
    rows = rows.first(converted);
    for (const Conversion& conversion : conversions_) batch.dictionaries[conversion.slot] = {};
  }
  if (rows.size() < batch.size()) {
    const auto move_up = [rows](std::string_view* column, std::size_t stride) {
      for (std::size_t i = 0; i < rows.size(); ++i) column[i * stride] = column[rows[i] * stride];
    };
    for (const std::size_t slot : read_slots_) move_up(batch.cells(0) + slot, batch.width());
    move_up(&batch.record(0), 1);
  }
  program_->write(batch, rows);
  return rows.size();
}

void TableScanner::convert(const Conversion& conversion, std::string_view& cell) {
  if (conversion.deferred) cell = parser_->work_out(*conversion.deferred, cell, *batch_);
  if (const std::vector<std::string>& marks = query_.options.na; !marks.empty()) {
    const std::string_view text =
        trim(text_of(conversion.takes_comma ? CellType::kNested : conversion.parsed, cell, *batch_));
    if (std::ranges::any_of(marks, [text](std::string_view mark) { return trim(mark) == text; })) {
      cell = conversion.missing;
      return;
    }
  }
  if (conversion.takes_comma) cell = text_with_comma(cell, *batch_);
  if (conversion.follows_first_file) {
    cell = retype(conversion, cell);
    return;
  }
  if (conversion.stated == CellType::kText) {
    cell = cell == missing_cell(conversion.parsed) ? conversion.missing
                                                   : text_of(conversion.parsed, cell, *batch_);
    return;
  }
  if (conversion.stated) {
    cell = conversion.spelling.read_cell(*conversion.stated, cell, *batch_);
    if (conversion.stated == conversion.wanted) return;
    cell = text_of(*conversion.stated, cell, *batch_);
  }
  if (conversion.wanted != conversion.parsed)
    cell = conversion.result.read_cell(conversion.wanted, cell, *batch_);
}

// Nobody has asked for this type, so a cell takes it only if it keeps its value.
std::string_view TableScanner::retype(const Conversion& conversion, std::string_view cell) {
  using enum CellType;
  const CellType own = conversion.parsed;
  const CellType wanted = conversion.wanted;
  if (cell == missing_cell(own)) return missing_cell(wanted);
  if (wanted == kNested) return json_of(own, cell, *batch_);
  const std::string_view text = text_of(own, cell, *batch_);
  try {
    const std::string_view typed =
        read_cell(wanted, text, {conversion.spelling.column, {.stated = true}, plain_times()}, *batch_);
    const std::string_view changed = text_of(wanted, typed, *batch_);
    const bool is_same_number =
        own != kText && plain_number(text) && plain_number(text) == plain_number(changed);
    if (changed == text || is_same_number || (own == kDate && wanted == kTime)) return typed;
  } catch (const BadRecord&) {  // NOLINT(bugprone-empty-catch): the cause is the one below.
  }
  throw BadRecord(
      fmt::format("column {} is {} here and {} in the first file, which cannot hold {}",
                  conversion.spelling.column, name_of(own), name_of(wanted), excerpt(text)),
      fmt::format("Pass --types {}:text or another type that suits all files", conversion.spelling.column));
}

}  // namespace rankfold
