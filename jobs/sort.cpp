#include "rankfold/jobs/sort.h"

#include <algorithm>

#include "rankfold/api/chains.h"
#include "rankfold/cli/table_command.h"
#include "rankfold/jobs/sort/top_numbers.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

using Bytes = std::string_view;

// Without --by, a longer top is not gathered on one rank.
constexpr std::uint64_t kLongestGatheredTop = 10'000;

RowFeed sorted_rows(const WholeTable& whole, const RowKey& key, std::uint64_t count) {
  KeyedCells keyed(key, whole);
  const auto rows = whole.rows.map([keyed](const Row& row) mutable { return keyed.marked(row); });
  if (!keyed.marks_any()) return feed_of(rows.values_by_key(count), whole.schema, whole.writer());
  return feed_of(
      rows.sort_by_key(count), whole.schema,
      [keyed](RowWriter& row, Bytes bytes, const Cells& cells) mutable { keyed.write(row, bytes, cells); });
}

// A row's keys are those of `key`, and then those of `group`.
RowFeed top_rows_of_groups(const WholeTable& whole, RowKey key, RowKey group, std::uint64_t count) {
  const auto rows = whole.rows.map([key, group, cells = whole.cells()](const Row& row) mutable {
    return std::tuple(group(Row(&row.cells()[key.columns().size()], row.shape())), key(row), cells(row));
  });
  return feed_of(
      top_of_each_group(rows, count), whole.schema,
      [write = whole.writer()](RowWriter& row, Bytes, Bytes, const Cells& cells) { write(row, cells); });
}

// Whether some columns hold numbers, and all would be written as text alike with their types and without.
bool has_typed_numbers(const Schema& schema) {
  const auto has = [&](CellType type) { return std::ranges::count(schema, type, &Column::type) > 0; };
  return (has(CellType::kInteger) || has(CellType::kDouble) || has(CellType::kDecimal)) &&
         !has(CellType::kNested);
}

}  // namespace

void SortOptions::declare(Arguments& add) {
  add.option("--key", key, "The columns to sort by: by their types, or with :n as numbers and :t as times")
      .shown_as("COLUMN[:n|:t][:desc][,...]")
      .required();
  add.option("--columns", columns, "Only these columns, in this order").shown_as("COLUMN[,...]");
  add.option("--top", top, "Only the first N rows");
  add.option("--by", by, "With --top: the first N rows of each group that these columns form")
      .shown_as("COLUMN[,...]")
      .needs("--top");
}

Table sort(const Table& table, const SortOptions& options) {
  RowKey key = RowKey::for_sorting(split_columns(options.key));
  std::vector<CellForm> forms = key.order_by_types(table.select(key.columns()).schema());
  const RowKey group(split_columns(options.by));
  const std::uint64_t count = options.top.value_or(kAll);
  const bool by_number =
      (count <= kLongestGatheredTop || !options.by.empty()) && prepare_top_by_number(key, forms);
  return spelled_like(table,
                      to_table(table.job(), [=, columns = split_columns(options.columns)](Fidelity fidelity) {
                        std::vector<std::string> keys = key.columns();
                        keys.insert(keys.end(), group.columns().begin(), group.columns().end());
                        // Few rows of a top are written, so numbers are not spelled before then.
                        if (by_number && fidelity == Fidelity::kText &&
                            has_typed_numbers(table.whole(keys, Fidelity::kTypes, columns, forms).schema))
                          fidelity = Fidelity::kTypes;
                        const WholeTable whole = table.whole(keys, fidelity, columns, forms);
                        if (by_number) return top_by_number(whole, key, group, count);
                        return group.columns().empty() ? sorted_rows(whole, key, count)
                                                       : top_rows_of_groups(whole, key, group, count);
                      }));
}

const Registered<OnTable<SortOptions, sort>> kSort("sort", "Sort a table's rows",
                                                   "revisions.csv --key title,bytes:n:desc -o sorted.csv");

}  // namespace rankfold
