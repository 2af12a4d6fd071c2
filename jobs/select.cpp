#include "rankfold/jobs/select.h"

#include "rankfold/api/chains.h"
#include "rankfold/cli/table_command.h"
#include "rankfold/rankfold.h"

namespace rankfold {

void SelectOptions::declare(Arguments& add) {
  add.option("--columns", columns, "Only these columns, in this order").shown_as("COLUMN[,...]");
  add.option("--limit", limit, "Only the first N rows; the reading ends soon after them");
}

Table select(const Table& table, const SelectOptions& options) {
  Table chosen = options.columns.empty() ? table : table.select(split_columns(options.columns));
  if (!options.limit) return chosen;
  return spelled_like(table, to_table(table.job(), [chosen, limit = *options.limit](Fidelity fidelity) {
                        const WholeTable whole = chosen.whole({}, fidelity);
                        return feed_of(first(whole.rows.map(whole.cells()), limit), whole.schema,
                                       whole.writer());
                      }));
}

const Registered<OnTable<SelectOptions, select>> kSelect(
    "select", "Pick a table's rows and columns, or convert it",
    "access.log --columns time,url --where 'status >= 500' -o errors.csv");

}  // namespace rankfold
