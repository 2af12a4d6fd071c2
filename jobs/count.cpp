#include "rankfold/jobs/count.h"

#include <algorithm>
#include <iterator>
#include <unordered_set>

#include "rankfold/api/measures.h"
#include "rankfold/cli/table_command.h"

namespace rankfold {
namespace {

Measures measures_of(const CountOptions& options) {
  using enum Measure::Kind;
  std::vector<Measure> list;
  for (const auto& [kind, columns] : {std::pair(kSum, options.sum),
                                      {kMin, options.min},
                                      {kMax, options.max},
                                      {kMean, options.mean},
                                      {kMedian, options.median},
                                      {kQuantile, options.quantile},
                                      {kSd, options.sd},
                                      {kCorr, options.corr},
                                      {kDistinct, options.distinct}}) {
    std::ranges::move(Measure::parse(kind, columns), std::back_inserter(list));
  }
  return Measures(list);
}

// A result can be read again only if its names differ, and a key may be the count of an earlier job.
Schema with_different_names(Schema schema) {
  std::unordered_set<std::string> names;
  for (Column& column : schema) {
    while (!names.insert(column.name).second) column.name.insert(0, "new_");
  }
  return schema;
}

}  // namespace

void CountOptions::declare(Arguments& add) {
  add.option("--key", key, "The columns to count by. Without any, all rows give one")
      .shown_as("COLUMN[,...]");
  add.option("--sum", sum, "Add this column's exact sum").shown_as("COLUMN");
  add.option("--min", min, "Add its least number or time").shown_as("COLUMN");
  add.option("--max", max, "Add its greatest number or time").shown_as("COLUMN");
  add.option("--mean", mean, "Add its mean").shown_as("COLUMN");
  add.option("--median", median, "Add its exact median").shown_as("COLUMN");
  add.option("--quantile", quantile, "Add an exact quantile, as in bytes:0.9").shown_as("COLUMN:FRACTION");
  add.option("--sd", sd, "Add its standard deviation, as of a sample").shown_as("COLUMN");
  add.option("--corr", corr, "Add the correlation of two columns").shown_as("COLUMN:COLUMN");
  add.option("--distinct", distinct, "Add how many different values it has").shown_as("COLUMN");
  add.option("--top", top, "Only the N most frequent keys");
  add.option("--min-count", min_count, "Only keys that have at least N rows");
}

Table count(const Table& table, const CountOptions& options) {
  Measures measures = measures_of(options);
  measures.keep_types_of(table);
  RowKey key(split_columns(options.key));
  Schema schema = text_schema(key.columns());
  schema.push_back({"count", CellType::kInteger});

  const auto counts = measures.by_key(measures.select(table, key.columns()), key)
                          .filter([least = options.min_count](std::string_view, Totals totals) {
                            return totals.count >= least;
                          })
                          .top(options.top.value_or(kAll),
                               [](std::string_view, Totals totals) { return Descending(totals.count); })
                          .map([key, measures](std::string_view bytes, Totals totals) mutable {
                            return std::tuple(key.split(bytes), totals.count, measures.results(totals));
                          });
  return keyed_result(table, key.columns(),
                      feed_of(counts, with_different_names(measures.schema_after(std::move(schema)))));
}

const Registered<OnTable<CountOptions, count>> kCount(
    "count", "Count a table's rows by key, with sums, medians and more",
    "revisions.csv --key contributor --sum bytes --top 20");

}  // namespace rankfold
