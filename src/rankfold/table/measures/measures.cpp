#include "rankfold/table/measures/measures.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "rankfold/table/measures/layout.h"
#include "rankfold/text/ascii.h"

namespace rankfold {

namespace {

// Up to the first comma. A name after a colon may be in quotes too.
std::size_t size_of_pair(std::string_view list) {
  for (std::size_t size = 0;; ++size) {
    size += std::min(find_unquoted(list.substr(size), ":,"), list.size() - size);
    if (size == list.size() || list[size] == ',') return size;
  }
}

Measure parse_pair(Measure::Kind kind, std::string_view text) {
  using Kind = Measure::Kind;
  const std::size_t colon = kind == Kind::kCorr ? find_unquoted(text, ":") : text.rfind(':');
  Measure measure{kind, column_name(text.substr(0, colon))};
  const std::string_view after = colon != std::string_view::npos ? trim(text.substr(colon + 1)) : "";
  if (kind == Kind::kCorr) {
    measure.other = column_name(after);
    if (measure.column.empty() || measure.other.empty())
      throw UsageError(fmt::format("--corr {} does not name two columns. Write it as A:B.", excerpt(text)));
    return measure;
  }
  const std::optional<Decimal> fraction = plain_number(after);
  if (measure.column.empty() || !fraction) {
    throw UsageError(fmt::format(
        "--quantile {} does not name a column and a fraction. Write it as COLUMN:0.9.", excerpt(text)));
  }
  measure.fraction = *fraction;
  return measure;
}

}  // namespace

std::vector<Measure> Measure::parse(Kind kind, std::span<const std::string> lists) {
  std::vector<Measure> measures;
  if (kind != Kind::kQuantile && kind != Kind::kCorr) {
    for (std::string& column : split_columns(lists)) measures.push_back({kind, std::move(column)});
    return measures;
  }
  for (std::string_view list : lists) {
    for (bool has_more = true; has_more;) {
      const std::size_t size = size_of_pair(list);
      measures.push_back(parse_pair(kind, list.substr(0, size)));
      has_more = size < list.size();
      list.remove_prefix(size + (has_more ? 1 : 0));
    }
  }
  return measures;
}

std::string Measure::name() const {
  constexpr std::array kPrefixes = {"sum", "min", "max", "mean", "median", "p", "sd", "corr", "distinct"};
  const std::string percent =
      kind == Kind::kQuantile ? Decimal{fraction.coefficient, fraction.exponent + 2}.to_string() : "";
  return fmt::format("{}{}_{}{}{}", kPrefixes.at(static_cast<std::size_t>(kind)), percent, column,
                     kind == Kind::kCorr ? "_" : "", other);
}

Measures::Measures(const std::vector<Measure>& measures)
    : layout_(std::make_shared<MeasureLayout>(measures)), outputs_(layout_->output_bytes()) {}

void Measures::keep_types_of(const Table& table) {
  auto layout = std::make_shared<MeasureLayout>(*layout_);
  std::vector<std::string> columns;
  std::vector<CellType*> types;
  for (std::size_t i = 0; i < layout->measures.size(); ++i) {
    const Measure& measure = layout->measures[i];
    if (measure.kind != Measure::Kind::kMin && measure.kind != Measure::Kind::kMax) continue;
    columns.push_back(measure.column);
    types.push_back(&layout->outputs[i].type);
  }
  if (columns.empty()) return;
  const Schema schema = table.select(std::move(columns)).schema();
  for (std::size_t i = 0; i < schema.size(); ++i) {
    const CellType type = schema[i].type;
    if (holds_numbers(type) || holds_times(type)) *types[i] = type;
  }
  layout_ = std::move(layout);
  outputs_ = layout_->output_bytes();
}

Table Measures::select(const Table& table, std::vector<std::string> keys) const {
  const std::size_t texts = keys.size() + layout_->distinct_columns.size();
  return table.select_numbers(columns_after(std::move(keys)), texts);
}

std::vector<std::string> Measures::columns_after(std::vector<std::string> before) const {
  for (const MeasureLayout::DistinctColumn& column : layout_->distinct_columns) before.push_back(column.name);
  for (const MeasureLayout::NumberColumn& column : layout_->number_columns) before.push_back(column.name);
  return before;
}

std::vector<std::string> Measures::names_after(std::vector<std::string> before) const {
  for (const Measure& measure : layout_->measures) before.push_back(measure.name());
  return before;
}

Schema Measures::schema_after(Schema before) const {
  for (std::size_t i = 0; i < layout_->measures.size(); ++i)
    before.push_back({layout_->measures[i].name(), layout_->outputs[i].type});
  return before;
}

}  // namespace rankfold
