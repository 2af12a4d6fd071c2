#include "rankfold/table/expression/checker.h"

#include <fmt/core.h>

#include <algorithm>

#include "rankfold/table/expression/functions/functions.h"
#include "rankfold/table/expression/functions/operations.h"
#include "rankfold/table/expression/values/conversions.h"
#include "rankfold/text/ascii.h"

namespace rankfold::expression {

Checker::Checker(Nodes& nodes, InputTable table, std::span<const Step> steps)
    : nodes_(nodes), table_(std::move(table)), names_(table_.names) {
  for (std::size_t field = 0; field < names_.size(); ++field) entries_.push_back({field});
  for (const Step& step : steps) {
    try {
      add(step);
    } catch (const Mistake& mistake) {
      step.source.refuse(step.syntax.place, mistake.what());
    }
  }
}

void Checker::add(const Step& step) {
  if (step.is_let()) return define(step.name, check(step.syntax, step.source));
  if (step.condition) step.condition->refuse_column_as_value(table_.path, names_);
  Node* const test = step.condition
                         ? short_test(nodes_, *step.condition, column(step.syntax.text, table_.title).node)
                         : as_truth(nodes_, check(step.syntax, step.source).node);
  tests_.push_back(step.exemption ? any_of(nodes_, {check(*step.exemption, step.source).node, test}) : test);
}

void Checker::define(const std::string& name, Checked value) {
  const std::vector<std::size_t> found = index_.find(name);
  if (found.empty()) {
    names_.push_back(name);
    entries_.emplace_back();
  }
  Entry& entry = entries_[found.empty() ? entries_.size() - 1 : position_of(name, table_.title)];
  if (value.node->spelling.column.empty() || value.node->spelling.column.ends_with("(...)"))
    value.node->spelling.column = name;
  // Where the table has the name too, --types speaks of the table's column.
  if (const std::optional<CellType> type = entry.field ? std::nullopt : table_.stated_type(name)) {
    value.node = as_cells(nodes_, value.node, *type);
    value.node->spelling.column = name;
    value.node->has_declared_fraction = type == CellType::kDecimal;
  }
  entry.computed = value.node;
  entry.depth = value.depth;
}

std::size_t Checker::position_of(const std::string& name, const std::string& title) {
  const std::vector<std::size_t> found = index_.find(name);
  if (found.size() > 1) {
    throw Error(fmt::format("{}: columns {} and {} are both named {}. Rename one.", table_.path, found[0] + 1,
                            found[1] + 1, excerpt(name)));
  }
  if (!found.empty()) return found[0];
  if (!table_.has_any_column) throw_no_column(title, name, names_);
  names_.push_back(name);
  entries_.push_back({table_.names.size()});
  table_.names.push_back(name);
  return entries_.size() - 1;
}

Checker::Entry Checker::find(const std::string& column, const std::string& title) {
  const ColumnExpression named = index_.parse(column);
  const Entry entry = entries_[position_of(named.name, title)];
  if (entry.computed == nullptr) fields_read_.emplace(column, *entry.field);
  if (!named.part) return entry;
  Node* const times = entry.computed != nullptr ? entry.computed : input(*entry.field, named.name);
  try {
    return {.computed = part_of_time(nodes_, times, *named.part), .depth = entry.depth + 1};
  } catch (const Mistake& mistake) {
    throw UsageError(fmt::format("{}: {}", column, mistake.what()));
  }
}

const Checker::Entry* Checker::find_let(const std::string& name) {
  const std::vector<std::size_t> found = index_.find(name);
  return found.size() == 1 && entries_[found[0]].computed != nullptr ? &entries_[found[0]] : nullptr;
}

std::optional<std::size_t> Checker::field_read_for(const std::string& column) const {
  const auto found = fields_read_.find(column);
  return found != fields_read_.end() ? std::optional(found->second) : std::nullopt;
}

Node* Checker::input(std::size_t field, const std::string& name) {
  using enum CellType;
  Node*& known = inputs_[field];
  if (known != nullptr) return known;
  const InputColumn described = table_.describe(field, name);
  const CellType own = described.own;
  const CellType type = described.stated.value_or(own);

  Input* const written = as_input(nodes_.make<Input>(field, kText, Holds::kTexts));
  written->written = written;
  written->spelling = described.spelling;
  written->spells_times = described.spells_times;
  written->has_bounds = own == kText || own == kDate || own == kBoolean || own == kBinary;
  if (type == own && described.is_plain_text) return known = written;

  Input* const typed = as_input(nodes_.make<Input>(field, type, Holds::kCells));
  typed->written = written;
  typed->is_stated = type != own;
  typed->has_declared_fraction = type == kDecimal;
  typed->spelling = described.spelling;
  if (is_number(typed) || (typed->is_stated && type != kText)) typed->spelling.numbers = {.stated = true};
  if (type == kText && mixes_marks(own, described.spelling.numbers)) typed->spelling.numbers = kMixedMarks;
  if (is_time(typed)) typed->spelling.times = &plain_times();
  return known = typed;
}

const Input* Checker::input_if_used(std::size_t field) const {
  const auto found = inputs_.find(field);
  return found != inputs_.end() ? as_input(found->second) : nullptr;
}

Checker::Checked Checker::column(const std::string& name, const std::string& title) {
  const Entry entry = find(name, title);
  return {entry.computed != nullptr ? entry.computed : input(*entry.field, name),
          std::max<std::size_t>(entry.depth, 1)};
}

// As in SQL, an exponent makes a double, and a point a decimal.
Node* Checker::number(const Syntax& syntax, const Source& source) {
  const std::optional<Decimal> value = plain_number(syntax.text);
  if (!value) {
    source.refuse(syntax.place, fmt::format("a number has at most {} digits, and an exponent of at most {}.",
                                            Decimal::kMaxDigits, Decimal::kMaxExponent));
  }
  if (syntax.text.find_first_of("eE") != std::string::npos)
    return nodes_.constant(CellType::kDouble, value->to_double());
  const bool has_point = syntax.text.find('.') != std::string::npos;
  const std::optional<__int128_t> whole = has_point ? std::nullopt : value->to_integer();
  Node* const node =
      nodes_.constant(whole && *whole >> 64 == 0 ? CellType::kInteger : CellType::kDecimal, *value);
  node->has_declared_fraction = has_point;
  return node;
}

Checker::Checked Checker::check(const Syntax& syntax, const Source& source) {
  switch (syntax.kind) {
    case Syntax::Kind::kColumn: {
      const bool is_known = table_.has_any_column || index_.contains(index_.parse(syntax.text).name);
      return column(syntax.text,
                    is_known ? "" : fmt::format("{}: {}", table_.title, source.title_at(syntax.place)));
    }
    case Syntax::Kind::kNumber:
      return {nodes_.once("number " + syntax.text, {}, [&] { return number(syntax, source); })};
    case Syntax::Kind::kText:
      return {nodes_.once("text " + syntax.text, {},
                          [&] { return nodes_.constant(CellType::kText, syntax.text); })};
    case Syntax::Kind::kCall:
      break;
  }
  Operands operands;
  std::size_t depth = 1;
  for (const Syntax& operand : syntax.operands) {
    const Checked checked = check(operand, source);
    operands.push_back(checked.node);
    depth = std::max(depth, checked.depth + 1);
  }
  if (depth > kDeepest) source.refuse_depth(syntax.place);
  const std::size_t earlier = nodes_.all().size();
  try {
    Node* const node = nodes_.once(syntax.text, operands,
                                   [&] { return find_function(syntax.text)->build(nodes_, operands); });
    if (node->id >= kFirstFailure + earlier) {
      node->source = &source;
      if (node->spelling.column.empty()) node->spelling.column = syntax.text + "(...)";
    }
    return {node, depth};
  } catch (const Mistake& mistake) {
    const auto culprit =
        static_cast<std::size_t>(std::ranges::find(operands, mistake.culprit) - operands.begin());
    source.refuse(culprit < operands.size() ? syntax.operands[culprit].place : syntax.place, mistake.what());
  }
}

}  // namespace rankfold::expression
