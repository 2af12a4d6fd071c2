#include "rankfold/table/reading/scanner.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "rankfold/table/cell.h"
#include "rankfold/table/formats/format.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

RowShape shape_of(const TableQuery& query, std::string_view path) {
  RowShape shape{.names = query.slots(), .file = std::string(path)};
  for (const std::string& name : shape.names) shape.values.push_back({.column = name});
  shape.types.resize(shape.names.size());
  shape.names.resize(shape.names.size() - query.conditions.size());
  return shape;
}

bool is_time(CellType type) { return type == CellType::kDate || type == CellType::kTime; }

}  // namespace

TableScanner::TableScanner(const TableQuery& query, std::string_view path, TableLayout layout,
                           const RowSink& sink)
    : query_(query),
      sink_(sink),
      layout_(std::move(layout)),
      shape_(shape_of(query, path)),
      batch_(shape_.values.size(), [this] { drain(); }) {
  if (layout_.names.empty() && !layout_.has_any_column) return;
  for (const Condition& condition : query.conditions) condition.refuse_column_as_value(path, layout_.names);
  if (!layout_.has_any_column) query.types.require_in(path, layout_.names);

  const std::size_t first_test = shape_.names.size();
  std::vector<std::optional<TimePart>> parts(batch_.width());
  ColumnIndex columns(layout_.names);
  for (const std::string& expression : query.wanted()) {
    const std::size_t index = sources_.size();
    const std::size_t slot = index < query.columns.size() ? index : first_test + index - query.columns.size();
    const ColumnExpression column = columns.parse(expression);
    sources_.push_back({.field = find_field(path, columns, column.name), .slot = slot});
    parts[slot] = column.part;
  }
  if (!query.all_columns.empty()) bind_all_columns(path, columns);

  const std::vector<std::optional<CellType>> stated = query.types.of(layout_.names);
  for (CellSource& source : sources_) {
    Conversion conversion = choose_conversion(source, parts[source.slot], stated[source.field]);
    const bool does_more = conversion.changes_type() || !query.options.na.empty();
    only_derives_ = only_derives_ && !does_more && source.slot < first_test;
    if (source.slot >= first_test) {
      add_test(query.conditions[source.slot - first_test], std::move(conversion), source.field);
    } else if (does_more || conversion.part) {
      conversions_.push_back(std::move(conversion));
    }
  }
  times_.resize(batch_.room() * batch_.width());
  if (const auto make_parser = format_of(layout_.format).text.make_parser)
    parser_ = make_parser(layout_, {sources_, !query.all_columns.empty()});
}

// A cell comes typed from its source if that has the wanted type. Otherwise it goes through its text. Also
// says in the shape how the job reads the result.
TableScanner::Conversion TableScanner::choose_conversion(CellSource& source, std::optional<TimePart> part,
                                                         std::optional<CellType> stated) {
  using enum CellType;
  const TableOptions& options = query_.options;
  const CellType own = layout_.type_of(source.field);
  // A time function reads the file's own text.
  if (part || stated == own) stated.reset();
  const CellType type = part ? kText : stated.value_or(own);
  const CellForm form = query_.form_of(source.slot);
  const bool keeps_number =
      form.kind == CellForm::Kind::kNumber && (type == kInteger || type == kDouble || type == kDecimal);
  const bool is_typed = form.kind == CellForm::Kind::kTyped;
  const CellType wanted = is_typed ? form.type : (keeps_number ? type : kText);
  // On its way to text, only a typed cell tells whether it is missing or empty.
  source.is_typed = stated ? stated == kText : (is_typed || keeps_number) && !part && wanted == own;

  ValueReader spelling{
      .column = layout_.names[source.field],
      .numbers = {.mark = options.decimal_mark.value_or('.'), .stated = options.decimal_mark.has_value()},
      .times = is_time(own) ? &plain_times() : &query_.times_of(source.slot),
      .has_usual_marks = options.na.empty()};
  if (!options.decimal_mark && source.field < layout_.numbers.size())
    spelling.numbers = layout_.numbers[source.field];

  ValueReader& result = shape_.values[source.slot];
  if (!part) result = spelling;
  if (stated && stated != kText) result.numbers = {.stated = true};
  if (is_time(type)) result.times = &plain_times();
  shape_.types[source.slot] = wanted;
  return {.slot = source.slot,
          .spelling = std::move(spelling),
          .parsed = source.is_typed ? own : kText,
          .missing = is_typed ? missing_cell(wanted) : "",
          .part = part,
          .stated = stated,
          .wanted = wanted};
}

void TableScanner::add_test(Condition condition, Conversion cell, std::size_t field) {
  if (cell.part) {
    condition.expect_part(*cell.part);
  } else if (is_time(cell.stated.value_or(layout_.type_of(field))) ||
             (!cell.stated && spells_times(layout_.format, layout_.names[field]))) {
    condition.expect_times();
  }
  tests_.push_back({std::move(condition), std::move(cell)});
}

std::size_t TableScanner::find_field(std::string_view path, ColumnIndex& columns, const std::string& name) {
  const std::vector<std::size_t> found = columns.find(name);
  if (found.size() > 1) {
    throw Error(fmt::format("{}: columns {} and {} are both named {}. Rename one.", path, found[0] + 1,
                            found[1] + 1, excerpt(name)));
  }
  if (!found.empty()) return found[0];
  if (layout_.format == TableFormat::kAccessLog)
    throw_no_column(fmt::format("{} (an access log, unless --format says otherwise)", path), name,
                    layout_.names);
  if (!layout_.has_any_column) throw_no_column(path, name, layout_.names);
  layout_.names.push_back(name);
  return layout_.names.size() - 1;
}

void TableScanner::bind_all_columns(std::string_view path, ColumnIndex& columns) {
  const std::vector<std::string>& all = query_.all_columns;
  const bool same = layout_.names == all;
  const bool json = layout_.has_any_column;
  std::vector<bool> taken(layout_.names.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    // JSON keys that differ in case are different columns.
    if (json && !same) layout_.names.push_back(all[i]);
    const std::size_t field =
        same ? i : (json ? layout_.names.size() - 1 : find_field(path, columns, all[i]));
    sources_.push_back({.field = field, .slot = query_.columns.size() + i});
    if (!json) taken[field] = true;
  }
  if (const auto extra = std::ranges::find(taken, false); !json && extra != taken.end()) {
    throw Error(
        fmt::format("{}: has the column {}, which the first input lacks. Name the columns with --columns.",
                    path, excerpt(layout_.names[static_cast<std::size_t>(extra - taken.begin())])));
  }
}

bool TableScanner::may_pass(const std::function<CellRange(std::size_t field)>& /*range_of*/) const {
  return true;
}

bool TableScanner::has_seen(std::size_t index) const {
  return parser_ && parser_->has_seen(sources_[index].field);
}

void TableScanner::scan(std::string_view block) {
  if (!parser_) return;
  parser_->parse(block, batch_);
  batch_.flush();
}

void TableScanner::drain() {
  if (query_.with_record) {
    for (std::size_t row = 0; row < batch_.size(); ++row)
      batch_.cells(row)[shape_.names.size() - 1] = batch_.record(row);
  }
  const std::size_t size = only_derives_ && derive_from_plain_times() ? batch_.size() : refine();
  if (size > 0)
    sink_.use({.cells = batch_.cells(0),
               .stride = batch_.width(),
               .size = size,
               .shape = &shape_,
               .batch = &batch_});
  // Several steps may read a row, and each reject it.
  std::ranges::stable_sort(batch_.faults, {}, &RowBatch::Fault::record);
  const char* previous = nullptr;
  for (const RowBatch::Fault& fault : batch_.faults) {
    if (std::exchange(previous, fault.record) != fault.record) sink_.reject(fault.record, fault.cause);
  }
}

// Most times need no rewriting, and then a function of one is a part of its text.
bool TableScanner::derive_from_plain_times() {
  const auto is_plain = [&](const Conversion& derived) {
    return query_.times.are_utc(batch_.cells(0) + derived.slot, batch_.width(), batch_.size());
  };
  if (!std::ranges::all_of(conversions_, is_plain)) return false;
  for (const Conversion& derived : conversions_) {
    std::string_view* cell = batch_.cells(0) + derived.slot;
    const TimePart part = derived.part.value_or(TimePart());
    const std::size_t width = batch_.width();
    for (std::size_t left = batch_.size(), at = 0; left > 0; --left, at += width)
      cell[at] = {cell[at].data() + part.first, part.size};
  }
  return true;
}

// Moves the rows that pass the tests to the front, and returns their number.
std::size_t TableScanner::refine() {
  const bool has_marks = !query_.options.na.empty();
  std::size_t kept = 0;
  for (std::size_t row = 0; row < batch_.size(); ++row) {
    std::string_view* const cells = batch_.cells(row);
    last_cell_ = last_time_ = {};
    const auto passes = [&](const Test& test) {
      const std::size_t slot = test.cell.slot;
      if (test.cell.part || test.cell.stated || has_marks) convert(test.cell, cells[slot], row);
      return test.condition.holds(cells[slot], shape_.values[slot]);
    };
    try {
      if (!std::ranges::all_of(tests_, passes)) continue;
      for (const Conversion& conversion : conversions_) convert(conversion, cells[conversion.slot], row);
    } catch (const BadRecord& cause) {
      batch_.faults.push_back({batch_.record(row).data(), cause});
      continue;
    }
    if (kept != row) {
      std::copy_n(cells, shape_.names.size(), batch_.cells(kept));
      batch_.record(kept) = batch_.record(row);
    }
    ++kept;
  }
  return kept;
}

void TableScanner::convert(const Conversion& conversion, std::string_view& cell, std::size_t row) {
  if (const std::vector<std::string>& marks = query_.options.na; !marks.empty()) {
    const std::string_view text = trim(text_of(conversion.parsed, cell, batch_));
    if (std::ranges::any_of(marks, [text](std::string_view mark) { return trim(mark) == text; })) {
      cell = conversion.missing;
      return;
    }
  }
  if (conversion.part) cell = derive(conversion, *conversion.part, cell, row);
  if (conversion.stated == CellType::kText) {
    cell = cell == missing_cell(conversion.parsed) ? conversion.missing
                                                   : text_of(conversion.parsed, cell, batch_);
    return;
  }
  if (conversion.stated) {
    cell = cast(*conversion.stated, cell, conversion.spelling);
    if (conversion.stated == conversion.wanted) return;
    cell = text_of(*conversion.stated, cell, batch_);
  }
  if (conversion.wanted != conversion.parsed)
    cell = cast(conversion.wanted, cell, shape_.values[conversion.slot]);
}

std::string_view TableScanner::derive(const Conversion& conversion, TimePart part, std::string_view cell,
                                      std::size_t row) {
  if (cell.data() != last_cell_.data() || cell.size() != last_cell_.size()) {
    const ValueReader& spelling = conversion.spelling;
    last_cell_ = cell;
    last_time_ = spelling.times->to_utc(cell, times_[(row * batch_.width()) + conversion.slot]);
    if (last_time_.empty() && !spelling.is_missing(cell))
      spelling.times->throw_bad_time(cell, spelling.column);
  }
  return last_time_.empty() ? cell.substr(0, 0) : std::string_view(last_time_.data() + part.first, part.size);
}

std::string_view TableScanner::cast(CellType type, std::string_view text, const ValueReader& spelling) {
  if (type != CellType::kText && type != CellType::kNested && spelling.is_missing(text))
    return missing_cell(type);
  return read_cell(type, text, {spelling.column, spelling.numbers, *spelling.times}, batch_);
}

}  // namespace rankfold
