#include "rankfold/jobs/top.h"

#include "rankfold/api/chains.h"
#include "rankfold/api/measures.h"
#include "rankfold/cli/table_command.h"

namespace rankfold {
namespace {

using Cell = std::string_view;
using Names = std::vector<std::string>;

Table estimate(const Table& table, const Names& columns, const TopOptions& options) {
  Job& job = table.job();
  Names read = columns;
  if (!options.weight.empty()) read.push_back(column_name(options.weight));
  SketchOutput output(job, count_min_info(columns, column_name(options.weight), options.width, options.n),
                      options.save);
  return spelled_like(table, output.table(sketch_columns(job, table.select_numbers(read, columns.size()),
                                                         columns, output.info())));
}

template <class Amount>
Table list_values(const Table& table, const Names& columns, std::uint64_t limit, const Measures& measures,
                  Amount amount) {
  const Table rows = measures.select(table, columns);
  const auto list = [&](std::size_t i) {
    return measures.by_key(rows, KeySource::cell(i))
        .map([column = columns[i], amount](Cell value, Totals totals) {
          return std::tuple(Cell(column), value, amount(totals));
        })
        .top(limit, [](Cell, Cell, const auto& total) { return Descending(total); });
  };
  auto lists = list(0);
  for (std::size_t i = 1; i < columns.size(); ++i) lists = lists.concat(list(i));
  return spelled_like(table, to_table(table.job(), lists, {"column", "value", "count"}));
}

}  // namespace

void TopOptions::declare(Arguments& add) {
  add.option("--key", key, "A column to list the values of. Repeat for more").shown_as("COLUMN").required();
  add.option("-n", n, "How many values of each column");
  add.option("--weight", weight, "Add this column instead of 1").shown_as("COLUMN");
  add.flag("--approx", approx, "Estimate with Count-Min, in fixed memory, and print bounds");
  add.option("--width", width, "Counters in each of a sketch's 4 rows; twice as many halve the noise")
      .between(1, CountMin::kMaxWidth)
      .needs("--approx");
  add.side_file("--save", save, "Keep the sketches").shown_as("FILE.h5").needs("--approx");
}

Table top(const Table& table, const TopOptions& options) {
  const Names columns = split_columns(options.key);
  if (columns.empty()) throw UsageError("top needs a column. Name one with --key.");
  if (options.approx) return estimate(table, columns, options);
  if (options.weight.empty())
    return list_values(table, columns, options.n, Measures({}), [](Totals totals) { return totals.count; });
  const Measures weights({{Measure::Kind::kSum, column_name(options.weight)}});
  return list_values(table, columns, options.n, weights,
                     [weights](Totals totals) { return weights.sum(totals, 0); });
}

const Registered<OnTable<TopOptions, top>> kTop("top", "List columns' most frequent values",
                                                "access.log --key url --key host -n 20");

}  // namespace rankfold
