#include "rankfold/jobs/select.h"

#include "rankfold/cli/table_command.h"

namespace rankfold {

void SelectOptions::declare(Arguments& add) {
  add.option("--columns", columns, "Only these columns, in this order").shown_as("COLUMN[,...]");
}

Table select(const Table& table, const SelectOptions& options) {
  return options.columns.empty() ? table : table.select(split_columns(options.columns));
}

const Registered<OnTable<SelectOptions, select>> kSelect(
    "select", "Pick a table's rows and columns, or convert it",
    "access.log --columns time,url --where 'status >= 500' -o errors.csv");

}  // namespace rankfold
