// Counts the different values of a column, or the different lines, in all or for each value of another.
#include "rankfold/api/table.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

using Count = std::uint64_t;
using Cell = std::string_view;

struct Distinct {
  std::string key;
  std::string by;
  TableOptions options;

  void declare(Arguments& add) {
    add.inputs();
    add.option("--key", key, "The column whose values are counted; without it, whole lines")
        .shown_as("COLUMN");
    add.option("--by", by, "Count for each value of this column").shown_as("COLUMN");
    add.where("--where", options.where);
    add.table(options);
  }

  // Rows of the --by column, if there is one, and then the value.
  Table read(Job& job) const {
    std::vector<std::string> columns;
    if (!by.empty()) columns.push_back(column_name(by));
    if (key.empty()) return read_records(job, job.inputs(), columns, options);
    columns.push_back(column_name(key));
    return read_table(job, job.inputs(), columns, options);
  }

  void run(Job& job) const {
    if (by.empty()) {
      const Count count = read(job).map([](const Row& row) { return row[0]; }).distinct().count();
      job.range(1).map([count](Count) { return count; }).write({"distinct"});
      return;
    }
    read(job)
        .map([](const Row& row) { return std::pair(row[0], row[1]); })
        .distinct()
        .map([](Cell group, Cell) { return std::pair(group, Count{1}); })
        .reduce_by_key(std::plus{})
        .sort_by(by_key)
        .write({column_name(by), "distinct"});
  }
};

const Registered<Distinct> kDistinct("distinct", "Count a column's different values",
                                     "access.log --key host --by 'date(time)'");

}  // namespace
}  // namespace rankfold
