#include "rankfold/jobs/sort.h"

#include "rankfold/cli/table_command.h"

namespace rankfold {

void SortOptions::declare(Arguments& add) {
  add.option("--key", key, "The columns to sort by: by their types, or with :n as numbers and :t as times")
      .shown_as("COLUMN[:n|:t][:desc][,...]")
      .required();
  add.option("--columns", columns, "Only these columns, in this order").shown_as("COLUMN[,...]");
}

Table sort(const Table& table, const SortOptions& options) {
  RowKey key = RowKey::for_sorting(split_columns(options.key));
  const std::vector<CellForm> forms = key.order_by_types(table.select(key.columns()).schema());
  return to_table(
      table.job(), [table, key, forms, columns = split_columns(options.columns)](Fidelity fidelity) {
        const WholeTable whole = table.whole(key.columns(), fidelity, columns, forms);
        KeyedCells keyed(key, whole);
        const auto rows = whole.rows.map([keyed](const Row& row) mutable { return keyed.marked(row); });
        if (!keyed.marks_any()) return feed_of(rows.values_by_key(), whole.schema, whole.writer());
        return feed_of(rows.sort_by_key(), whole.schema,
                       [keyed](RowWriter& row, std::string_view bytes, const Cells& cells) mutable {
                         keyed.write(row, bytes, cells);
                       });
      });
}

const Registered<OnTable<SortOptions, sort>> kSort("sort", "Sort a table's rows",
                                                   "revisions.csv --key title,bytes:n:desc -o sorted.csv");

}  // namespace rankfold
