// Keeps some of a table's rows and columns, in input order.
#include "rankfold/api/table.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

struct Select {
  std::vector<std::string> columns;
  TableOptions options;

  void declare(Arguments& add) {
    add.inputs();
    add.option("--columns", columns, "Only these columns, in this order").shown_as("COLUMN[,...]");
    add.where("--where", options.where);
    add.table(options);
  }

  void run(Job& job) const {
    const WholeTable table = read_whole_table(job, job.inputs(), {}, split_columns(columns), options);
    table.rows.map(table.cells()).write(table.columns);
  }
};

const Registered<Select> kSelect("select", "Pick a table's rows and columns, or convert it",
                                 "access.log --columns time,url --where 'status >= 500' -o errors.csv");

}  // namespace
}  // namespace rankfold
