#include "rankfold/table/reading/computed_schema.h"

#include "rankfold/table/expression/checker.h"

namespace rankfold {
namespace {

// Without a path, the table may have any column.
Schema checked_schema(const std::string& path, Schema schema, const TableQuery& query) {
  if (!query.has_expressions()) return schema;
  std::vector<std::string> names = names_of(schema);
  expression::Nodes nodes({.times = &query.times});
  const auto describe = [&](std::size_t field, const std::string& /*name*/) {
    if (field >= schema.size()) return expression::InputColumn{.own = CellType::kNested};
    return expression::InputColumn{.own = schema[field].type,
                                   .spelling = {.numbers = schema[field].origin.numbers}};
  };
  const expression::Checker checker(
      nodes,
      {.path = path.empty() ? "the table" : path,
       .title = path,
       .names = names,
       .has_any_column = path.empty(),
       .describe = describe,
       .stated_type = [&](const std::string& name) { return query.types.of({name})[0]; }},
      query.all_steps());
  const std::size_t own = schema.size();
  for (std::size_t i = 0; i < checker.entries().size(); ++i) {
    const expression::Node* const computed = checker.entries()[i].computed;
    if (computed == nullptr) continue;
    Column column{.name = checker.names()[i], .type = computed->type, .origin = {.has_empty_texts = true}};
    if (column.type != CellType::kText || (i >= own && query.types.of({column.name})[0]))
      column.origin.type = column.type;
    if (computed->spelling.numbers.mark == ',') column.origin.numbers = computed->spelling.numbers;
    // Another name for a column keeps what is known of it.
    const auto* const input = dynamic_cast<const expression::Input*>(computed);
    if (input != nullptr && input->field < own) column.origin = schema[input->field].origin;
    (i < own ? schema[i] : schema.emplace_back()) = std::move(column);
  }
  return schema;
}

}  // namespace

Schema with_lets(Schema schema, const TableQuery& query) {
  return query.has_lets() ? checked_schema("", std::move(schema), query) : schema;
}

void check_expressions(const std::string& path, const Schema& schema, const TableQuery& query) {
  checked_schema(path, schema, query);
}

}  // namespace rankfold
