#include "rankfold/table/reading/query.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "rankfold/base/error.h"
#include "rankfold/table/cell.h"
#include "rankfold/table/columns.h"
#include "rankfold/table/reading/column_index.h"
#include "rankfold/text/ascii.h"

namespace rankfold {

StatedTypes::StatedTypes(std::span<const std::string> lists) {
  for (const std::string& item : split_columns(lists)) {
    if (item == "auto") {
      is_auto = true;
      continue;
    }
    const std::size_t colon = item.rfind(':');
    const std::optional<CellType> type = colon == std::string::npos
                                             ? std::nullopt
                                             : type_named(trim(std::string_view(item).substr(colon + 1)));
    if (!type) {
      throw UsageError(
          fmt::format("--types {} is neither auto nor COLUMN:TYPE. A type is text, integer, decimal, double, "
                      "boolean, date, time, binary or nested.",
                      excerpt(item)));
    }
    columns.push_back({column_name(std::string_view(item).substr(0, colon)), *type});
  }
}

std::vector<std::optional<CellType>> StatedTypes::of(const std::vector<std::string>& names) const {
  ColumnIndex index(names);
  std::vector<std::optional<CellType>> types(names.size());
  for (const Column& column : columns) {
    for (const std::size_t field : index.find(column.name)) types[field] = column.type;
  }
  return types;
}

void StatedTypes::require_in(std::string_view path, const std::vector<std::string>& names) const {
  ColumnIndex index(names);
  for (const Column& column : columns) {
    if (!index.contains(column.name))
      throw_no_column(fmt::format("--types for {}", path), column.name, names);
  }
}

TableQuery::TableQuery(const TableOptions& table_options, Selection selection)
    : Selection(std::move(selection)),
      options(table_options),
      times(options.time_format),
      types(options.types) {
  using enum RowStep::Kind;
  std::vector<expression::Step> parsed;
  for (const auto& [kind, texts] :
       {std::pair(kLet, &options.let), {kWhere, &options.where}, {kFilter, &options.filter}}) {
    for (const std::string& text : *texts) parsed.emplace_back(RowStep{kind, text}, times);
  }
  if (options.wiki_rows == TableOptions::WikiRows::kPages) {
    const expression::Step is_redirect({kFilter, "redirect is not null"}, times);
    for (expression::Step& step : parsed) step.exemption = is_redirect.syntax;
  }
  for (const RowStep& step : steps) parsed.emplace_back(step, times);
  all_steps_ = std::make_shared<const std::vector<expression::Step>>(std::move(parsed));
}

bool TableQuery::has_tests() const { return !std::ranges::all_of(all_steps(), &expression::Step::is_let); }

bool TableQuery::has_expressions() const {
  return std::ranges::any_of(all_steps(), [](const expression::Step& step) { return !step.condition; });
}

std::vector<std::string> TableQuery::let_names() const {
  std::vector<std::string> names;
  for (const expression::Step& step : all_steps()) {
    if (step.is_let()) names.push_back(step.name);
  }
  return names;
}

// A name with a dot may stand for a value inside a member.
bool TableQuery::keeps_records() const {
  return std::ranges::all_of(let_names(),
                             [](std::string_view name) { return name.find('.') == std::string_view::npos; });
}

std::vector<std::string> TableQuery::wanted() const {
  std::vector<std::string> names = columns;
  std::ranges::move(expression::columns_read(all_steps()), std::back_inserter(names));
  return names;
}

std::vector<std::string> TableQuery::cell_names() const {
  std::vector<std::string> names = columns;
  names.insert(names.end(), all_columns.begin(), all_columns.end());
  if (with_record) names.emplace_back("line");
  return names;
}

std::vector<std::string> TableQuery::slots() const {
  std::vector<std::string> names = cell_names();
  std::ranges::move(expression::columns_read(all_steps()), std::back_inserter(names));
  return names;
}

const TimeReader& TableQuery::times_of(std::size_t slot) const {
  while (slot_times_->size() <= slot) slot_times_->emplace_back(options.time_format);
  return (*slot_times_)[slot];
}

}  // namespace rankfold
