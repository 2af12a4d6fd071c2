#include "rankfold/table/expression/syntax/step.h"

#include <unordered_set>

#include "rankfold/base/bytes.h"
#include "rankfold/table/reading/column_index.h"

namespace rankfold::expression {
namespace {

template <class F>
void for_each_column(const Syntax& syntax, const F& use) {
  if (syntax.kind == Syntax::Kind::kColumn) use(syntax.text);
  for (const Syntax& operand : syntax.operands) for_each_column(operand, use);
}

// A part becomes a few nodes, each with a batch of values. A literal in a list needs no such batch.
std::size_t bytes_for_part(const Syntax& syntax) {
  std::size_t bytes = (16 * kKiB) + (4 * syntax.text.size());
  for (const Syntax& operand : syntax.operands) {
    const bool is_listed = syntax.text == "in" && operand.kind != Syntax::Kind::kColumn && operand.depth == 1;
    bytes += is_listed ? 2 * kKiB : bytes_for_part(operand);
  }
  return bytes;
}

}  // namespace

Step::Step(const RowStep& given, const TimeReader& times) : source{"--filter", given.text} {
  if (given.kind == RowStep::Kind::kFilter) {
    syntax = parse(source);
  } else if (given.kind == RowStep::Kind::kWhere) {
    source.option = "--where";
    syntax = {Syntax::Kind::kColumn, condition.emplace(given.text, times).column};
  } else {
    source.option = "--let";
    const std::size_t sign = find_unquoted(given.text, "=<>!'");
    if (sign != std::string_view::npos && given.text[sign] == '=')
      name = column_name(given.text.substr(0, sign));
    if (name.empty()) source.refuse(0, "expected NAME=EXPRESSION, as in --let 'total=price * quantity'.");
    syntax = parse(source, sign + 1);
  }
}

std::vector<std::string> columns_read(std::span<const Step> steps, std::span<const std::string> columns) {
  std::vector<std::string> computed;
  ColumnIndex index(computed);
  std::unordered_set<std::string_view> listed;
  std::vector<std::string> read;
  const auto add = [&](const std::string& column) {
    if ((computed.empty() || !index.contains(index.parse(column).name)) && listed.insert(column).second)
      read.push_back(column);
  };
  for (const Step& step : steps) {
    for_each_column(step.syntax, add);
    if (step.is_let()) computed.push_back(step.name);
  }
  for (const std::string& column : columns) add(column);
  return read;
}

std::size_t bytes_for(std::span<const Step> steps) {
  std::size_t bytes = 0;
  for (const Step& step : steps) bytes += bytes_for_part(step.syntax);
  return bytes;
}

}  // namespace rankfold::expression
