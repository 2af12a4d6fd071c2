// Lists the most frequent values of each of several columns, from one pass over the input.
#include "rankfold/api/measures.h"
#include "rankfold/api/sketches.h"
#include "rankfold/rankfold.h"
#include "rankfold/table/table_keys.h"

namespace rankfold {
namespace {

using Cell = std::string_view;
using Names = std::vector<std::string>;

struct Top {
  Names keys;
  std::uint64_t limit = 10;
  std::string weight;
  bool approx = false;
  std::uint64_t width = CountMin::kDefaultWidth;
  std::string save;
  TableOptions options;

  void declare(Arguments& add) {
    add.inputs();
    add.option("--key", keys, "A column to list the values of. Repeat for more")
        .shown_as("COLUMN")
        .required();
    add.option("-n", limit, "How many values of each column");
    add.option("--weight", weight, "Add this column instead of 1").shown_as("COLUMN");
    add.flag("--approx", approx, "Estimate with Count-Min, in fixed memory, and print bounds");
    add.option("--width", width, "Counters in each of a sketch's 4 rows; twice as many halve the noise")
        .between(1, CountMin::kMaxWidth)
        .needs("--approx");
    add.option("--save", save, "Keep the sketches").shown_as("FILE.h5").needs("--approx");
    add.where("--where", options.where);
    add.table(options);
  }

  void run(Job& job) const {
    const Names columns = split_columns(keys);
    if (approx) {
      estimate(job, columns);
    } else if (weight.empty()) {
      write_lists(job, columns, Measures({}), [](Totals totals) { return totals.count; });
    } else {
      const Measures weights({{Measure::Kind::kSum, column_name(weight)}});
      write_lists(job, columns, weights, [&](Totals totals) { return weights.sum(totals, 0); });
    }
  }

  void estimate(Job& job, const Names& columns) const {
    Names read = columns;
    if (!weight.empty()) read.push_back(column_name(weight));
    const Table table = read_table(job, job.inputs(), read, options);
    SketchOutput output(job, count_min_info(columns, column_name(weight), width, limit), save);
    output.write(sketch_columns(job, table, columns, output.info()));
  }

  template <class Amount>
  void write_lists(Job& job, const Names& columns, const Measures& measures, Amount amount) const {
    const Table table = read_table(job, job.inputs(), measures.columns_after(columns), options);
    const auto list = [&](std::size_t i) {
      return measures.by_key(table, [i](const Row& row) { return row[i]; })
          .map([&columns, amount, i](Cell value, Totals totals) {
            return std::tuple(Cell(columns[i]), value, amount(totals));
          })
          .top(limit, [](Cell, Cell, const auto& total) { return Descending(total); });
    };
    auto lists = list(0);
    for (std::size_t i = 1; i < columns.size(); ++i) lists = lists.concat(list(i));
    lists.write({"column", "value", "count"});
  }
};

const Registered<Top> kTop("top", "List columns' most frequent values",
                           "access.log --key url --key host -n 20");

}  // namespace
}  // namespace rankfold
