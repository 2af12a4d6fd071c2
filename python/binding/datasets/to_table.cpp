#include "binding/datasets/to_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "binding/datasets/cells.h"
#include "binding/datasets/steps.h"
#include "binding/keywords/options.h"

namespace rankfold::python {
namespace {

constexpr std::uint64_t bit_of(CellType type) { return std::uint64_t{1} << static_cast<unsigned>(type); }
constexpr std::uint64_t kHasLongInteger = bit_of(CellType::kNested) << 1;

// The type that loses nothing of cells of the types in `seen`.
CellType common_type(std::uint64_t seen) {
  constexpr std::uint64_t kInteger = bit_of(CellType::kInteger);
  if (seen == (kInteger | bit_of(CellType::kDouble))) return CellType::kDouble;
  seen &= ~kHasLongInteger;
  if (seen == 0) return CellType::kText;
  if (seen == (kInteger | bit_of(CellType::kDecimal))) return CellType::kDecimal;
  return std::has_single_bit(seen) ? static_cast<CellType>(std::countr_zero(seen)) : CellType::kNested;
}

Column column_of_values(const std::string& name, CellType type) {
  return {.name = name, .type = type, .origin = {.has_empty_texts = true}};
}

// Collective.
Schema schema_of_values(const Flow& records, const std::vector<std::string>& names) {
  std::vector<std::uint64_t> seen(names.size());
  for_each(records, "types", [&seen, cells_of = RecordCells(names)](PyObject* record) mutable {
    for (std::size_t column = 0; const CellValue& cell : cells_of(record)) {
      if (const std::optional<CellType>& type = cell.type())
        seen[column] |= bit_of(*type) | (cell.is_long_integer() ? kHasLongInteger : 0);
      ++column;
    }
  });
  records.context().world.all_reduce(seen, World::Op::kOr);
  Schema schema;
  for (const std::string& name : names)
    schema.push_back(column_of_values(name, common_type(seen[schema.size()])));
  return schema;
}

// A column of kNested takes any cell. So do plain lines, which have no columns.
RowFeed feed_of_values(const Flow& records, const Schema& schema) {
  const auto edge_to = [records, schema](RowWriter* rows) {
    return in_order(records).edge_to(receiver_of([rows, schema, cells_of = RecordCells(names_of(schema))](
                                                     PyObject* record) mutable {
      for (std::size_t column = 0; const CellValue& cell : cells_of(record)) {
        const CellType type = schema.empty() ? CellType::kNested : schema[column].type;
        if (!cell.fits(type)) {
          throw_python(
              PyExc_TypeError,
              fmt::format("the column {} is of type {}, but a record has a value of type {} for it. Convert "
                          "the value, or give the column another type.",
                          literal(schema[column].name), rankfold::name_of(type),
                          rankfold::name_of(cell.type().value_or(type))));
        }
        // The writer may pass earlier rows on.
        on_batch([&] { cell.write(*rows, type); });
        ++column;
      }
      on_batch([&] { rows->end_row(); });
    }));
  };
  return {schema.empty() ? Schema{{"line"}} : schema, edge_to, schema.empty()};
}

}  // namespace

NamedColumns::NamedColumns(const py::object& columns) {
  if (columns.is_none()) {
    schema_.emplace();
    return;
  }
  if (PyUnicode_Check(columns.ptr()) || PyAnySet_Check(columns.ptr()) ||
      !py::isinstance<py::iterable>(columns))
    throw py::type_error("columns must be a list of names, or a dict of names and types.");
  for (const py::handle name : columns) {
    std::string text = string_of(name, "a column's name");
    if (std::ranges::count(names_, text) > 0)
      throw py::value_error("two columns are named " + literal(text) + ". Give each its own name.");
    names_.push_back(std::move(text));
  }
  if (names_.empty()) throw py::value_error("columns is empty. Name each cell of a record.");
  if (!py::hasattr(columns, "items")) return;
  Schema& schema = schema_.emplace();
  for (const std::string& name : names_) {
    const std::string text = string_of(columns[text_from(name)], "the type of the column " + literal(name));
    const std::optional<CellType> type = type_named(text);
    if (!type) {
      throw py::value_error(
          literal(text) +
          " is no type. Use text, integer, decimal, double, boolean, date, time, binary or nested.");
    }
    schema.push_back(column_of_values(name, *type));
  }
}

std::string NamedColumns::text() const {
  if (!schema_) return literal(names_);
  std::string text;
  for (const Column& column : *schema_)
    text =
        joined_arguments(text, fmt::format("{}: '{}'", literal(column.name), rankfold::name_of(column.type)));
  return text.empty() ? "None" : "{" + text + "}";
}

Table NamedColumns::table_of(const Flow& records) const {
  if (schema_) return to_table(records.job(), feed_of_values(records, *schema_));
  return to_table(records.job(), [records, names = names_](Fidelity fidelity) {
    // Formats of text need no types beforehand.
    if (fidelity != Fidelity::kTypes) {
      Schema schema = text_schema(names);
      for (Column& column : schema) column.type = CellType::kNested;
      return feed_of_values(records, schema);
    }
    const Flow kept = cache(records);
    return feed_of_values(kept, schema_of_values(kept, names));
  });
}

}  // namespace rankfold::python
