// Counts the rows of each key, with sums, minima, maxima and means, most frequent first.
#include "rankfold/api/measures.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

struct CountRows {
  using Names = std::vector<std::string>;

  Names keys, sums, minima, maxima, means;
  std::optional<std::uint64_t> top;
  std::uint64_t min_count = 0;
  TableOptions options;

  void declare(Arguments& add) {
    add.inputs();
    add.option("--key", keys, "The columns to count by").shown_as("COLUMN[,...]").required();
    add.option("--sum", sums, "Add this column's exact sum").shown_as("COLUMN");
    add.option("--min", minima, "Add its least number or time").shown_as("COLUMN");
    add.option("--max", maxima, "Add its greatest number or time").shown_as("COLUMN");
    add.option("--mean", means, "Add its mean").shown_as("COLUMN");
    add.option("--top", top, "Only the N most frequent keys");
    add.option("--min-count", min_count, "Only keys that have at least N rows");
    add.where("--where", options.where);
    add.table(options);
  }

  void run(Job& job) const {
    using enum Measure::Kind;
    std::vector<Measure> list;
    for (const auto& [kind, columns] :
         {std::pair(kSum, sums), {kMin, minima}, {kMax, maxima}, {kMean, means}}) {
      for (const std::string& column : split_columns(columns)) list.push_back({kind, column});
    }
    const Measures measures(list, options);
    RowKey key(split_columns(keys));
    Names header = key.columns();
    header.emplace_back("count");

    measures.by_key(read_table(job, job.inputs(), measures.columns_after(key.columns()), options), key)
        .filter([&](std::string_view, Totals totals) { return totals.count >= min_count; })
        .top(top.value_or(kAll), [](std::string_view, Totals totals) { return Descending(totals.count); })
        .map([&](std::string_view bytes, Totals totals) {
          return std::tuple(key.split(bytes), totals.count, measures.results(totals));
        })
        .write(measures.names_after(header));
  }
};

const Registered<CountRows> kCount("count", "Count a table's rows by key, with sums and means",
                                   "revisions.csv --key contributor --sum bytes --top 20");

}  // namespace
}  // namespace rankfold
