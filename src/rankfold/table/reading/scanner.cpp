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
  RowShape shape{.names = query.columns, .file = std::string(path)};
  shape.names.insert(shape.names.end(), query.all_columns.begin(), query.all_columns.end());
  if (query.with_record) shape.names.emplace_back("line");
  return shape;
}

}  // namespace

TableQuery::TableQuery(const TableOptions& table_options, Selection selection)
    : Selection(std::move(selection)),
      options(table_options),
      conditions(options.where.begin(), options.where.end()),
      times(options.time_format) {
  for (const std::string& test : where) conditions.emplace_back(test);
}

std::vector<std::string> TableQuery::wanted() const {
  std::vector<std::string> names = columns;
  for (const Condition& condition : conditions) names.push_back(condition.column());
  return names;
}

TableScanner::TableScanner(const TableQuery& query, std::string_view path, TableLayout layout,
                           const RowSink& sink)
    : query_(query),
      sink_(sink),
      layout_(std::move(layout)),
      shape_(shape_of(query, path)),
      batch_(shape_.names.size() + query.conditions.size(), [this] { drain(); }) {
  if (layout_.names.empty() && !layout_.has_any_column) return;
  for (std::size_t slot = 0; slot < query.columns.size(); ++slot) {
    if (auto derived = bind(path, query.columns[slot], slot)) derived_.push_back(std::move(*derived));
  }
  for (const Condition& condition : query.conditions) {
    const std::size_t slot = shape_.names.size() + tests_.size();
    tests_.push_back(
        {.condition = &condition, .slot = slot, .derived = bind(path, condition.column(), slot)});
  }
  if (!query.all_columns.empty()) bind_all_columns(path);
  shape_.numbers.resize(batch_.width(), {.mark = query.options.decimal_mark.value_or('.'),
                                         .stated = query.options.decimal_mark.has_value()});
  for (const CellSource& source : sources_) {
    if (!query.options.decimal_mark && source.field < layout_.numbers.size())
      shape_.numbers[source.slot] = layout_.numbers[source.field];
  }
  times_.resize(batch_.room() * batch_.width());

  choose_forms();
  if (const auto make_parser = format_of(layout_.format).text.make_parser)
    parser_ = make_parser(layout_, {sources_, !query.all_columns.empty()});
}

// A cell comes typed from its source if that has the wanted type. Otherwise it goes through its text.
void TableScanner::choose_forms() {
  shape_.types.resize(batch_.width());
  for (CellSource& source : sources_) {
    const auto [kind, wanted] = query_.form_of(source.slot);
    const CellType own = layout_.type_of(source.field);
    const bool is_derived = std::ranges::count(derived_, source.slot, &Derived::slot) > 0;
    if (kind == CellForm::Kind::kText || is_derived) continue;
    source.is_typed = kind == CellForm::Kind::kTyped ? own == wanted
                                                     : own == CellType::kInteger || own == CellType::kDouble;
    if (source.is_typed) {
      shape_.types[source.slot] = own;
    } else if (kind == CellForm::Kind::kTyped && wanted != CellType::kText) {
      casts_.push_back({source.slot, wanted});
      shape_.types[source.slot] = wanted;
    }
  }
}

std::size_t TableScanner::find_field(std::string_view path, const std::string& name) {
  const std::vector<std::size_t> found = find_column(layout_.names, name);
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

std::optional<TableScanner::Derived> TableScanner::bind(std::string_view path, const std::string& expression,
                                                        std::size_t slot) {
  ColumnExpression column = parse_column(expression, layout_.names);
  sources_.push_back({.field = find_field(path, column.name), .slot = slot});
  if (!column.part) return std::nullopt;
  return Derived{.slot = slot, .part = *column.part, .column = std::move(column.name)};
}

void TableScanner::bind_all_columns(std::string_view path) {
  const std::vector<std::string>& all = query_.all_columns;
  const bool same = layout_.names == all;
  const bool json = layout_.has_any_column;
  std::vector<bool> taken(layout_.names.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    // JSON keys that differ in case are different columns.
    if (json && !same) layout_.names.push_back(all[i]);
    const std::size_t field = same ? i : (json ? layout_.names.size() - 1 : find_field(path, all[i]));
    sources_.push_back({.field = field, .slot = query_.columns.size() + i});
    if (!json) taken[field] = true;
  }
  if (const auto extra = std::ranges::find(taken, false); !json && extra != taken.end()) {
    throw Error(
        fmt::format("{}: has the column {}, which the first input lacks. Name the columns with --columns.",
                    path, excerpt(layout_.names[static_cast<std::size_t>(extra - taken.begin())])));
  }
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
  const std::size_t size =
      tests_.empty() && casts_.empty() && derive_from_plain_times() ? batch_.size() : refine();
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
  const auto is_plain = [&](const Derived& derived) {
    return query_.times.are_utc(batch_.cells(0) + derived.slot, batch_.width(), batch_.size());
  };
  if (!std::ranges::all_of(derived_, is_plain)) return false;
  for (const Derived& derived : derived_) {
    std::string_view* cell = batch_.cells(0) + derived.slot;
    const TimePart part = derived.part;
    const std::size_t width = batch_.width();
    for (std::size_t left = batch_.size(), at = 0; left > 0; --left, at += width)
      cell[at] = {cell[at].data() + part.first, part.size};
  }
  return true;
}

// Moves the rows that pass the tests to the front, and returns their number.
std::size_t TableScanner::refine() {
  std::size_t kept = 0;
  for (std::size_t row = 0; row < batch_.size(); ++row) {
    std::string_view* const cells = batch_.cells(row);
    last_cell_ = last_time_ = {};
    const auto passes = [&](const Test& test) {
      if (test.derived) derive(*test.derived, cells, row);
      return test.condition->holds(cells[test.slot], shape_.numbers[test.slot]);
    };
    try {
      if (!std::ranges::all_of(tests_, passes)) continue;
      for (const Derived& derived : derived_) derive(derived, cells, row);
      for (const auto [slot, type] : casts_)
        cells[slot] =
            read_cell(type, cells[slot], {shape_.names[slot], shape_.numbers[slot], query_.times}, batch_);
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

void TableScanner::derive(const Derived& derived, std::string_view* cells, std::size_t row) {
  std::string_view& cell = cells[derived.slot];
  if (cell.data() != last_cell_.data() || cell.size() != last_cell_.size()) {
    last_cell_ = cell;
    last_time_ = query_.times.to_utc(cell, times_[(row * batch_.width()) + derived.slot]);
    if (last_time_.empty() && !trim(cell).empty()) query_.times.throw_bad_time(cell, derived.column);
  }
  const std::string_view time = last_time_;
  cell = time.empty() ? cell.substr(0, 0)
                      : std::string_view(time.data() + derived.part.first, derived.part.size);
}

}  // namespace rankfold
