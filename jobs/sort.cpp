// Sorts a table's rows. Rows with equal keys stay in input order.
#include "rankfold/api/table.h"
#include "rankfold/rankfold.h"
#include "rankfold/table/keyed_cells.h"

namespace rankfold {
namespace {

struct Sort {
  std::vector<std::string> keys;
  std::vector<std::string> columns;
  TableOptions options;

  void declare(Arguments& add) {
    add.inputs();
    add.option("--key", keys, "The columns to sort by: as text, or with :n as numbers")
        .shown_as("COLUMN[:n][:desc][,...]")
        .required();
    add.option("--columns", columns, "Only these columns, in this order").shown_as("COLUMN[,...]");
    add.where("--where", options.where);
    add.table(options);
  }

  void run(Job& job) const {
    const RowKey key = RowKey::for_sorting(split_columns(keys));
    const WholeTable table =
        read_whole_table(job, job.inputs(), key.columns(), split_columns(columns), options);
    KeyedCells cells(key, table);
    const auto rows = table.rows.map([&](const Row& row) { return cells.marked(row); });
    const auto restored = [&](std::string_view bytes, const Cells& marked) {
      return cells.restored(bytes, marked);
    };
    if (cells.marks_any()) {
      rows.sort_by_key().map(restored).write(table.columns);
    } else {
      rows.values_by_key().write(table.columns);
    }
  }
};

const Registered<Sort> kSort("sort", "Sort a table's rows",
                             "revisions.csv --key title,bytes:n:desc -o sorted.csv");

}  // namespace
}  // namespace rankfold
