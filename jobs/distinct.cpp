#include "rankfold/jobs/distinct.h"

#include "rankfold/api/chains.h"
#include "rankfold/cli/table_command.h"

namespace rankfold {

void DistinctOptions::declare(Arguments& add) {
  add.option("--key", key, "The column whose values are counted; without it, whole lines").shown_as("COLUMN");
  add.option("--by", by, "Count for each value of this column").shown_as("COLUMN");
  add.flag("--approx", approx, "Estimate with HyperLogLog, in fixed memory, and print 95% bounds");
  add.option("--bits", bits, "The sketch has 2^N registers; 2 more halve its error")
      .between(HyperLogLog::kMinBits, HyperLogLog::kMaxBits)
      .needs("--approx");
  add.side_file("--save", save, "Keep the sketch: .h5, or .sk for Apache DataSketches").needs("--approx");
}

Table distinct(const Table& table, const DistinctOptions& options) {
  using Count = std::uint64_t;
  using Cell = std::string_view;
  Job& job = table.job();
  const auto pairs = grouped_keys(table, options.by, options.key);
  if (options.approx) {
    SketchOutput output(
        job, hyperloglog_info(column_name(options.key), column_name(options.by), options.bits), options.save);
    return spelled_like(table, output.table(sketch_distinct(job, pairs, output.info())));
  }
  if (options.by.empty()) {
    const Count count = pairs.map([](Cell, Cell value) { return value; }).distinct().count();
    return to_table(job, job.range(1).map([count](Count) { return count; }), {"distinct"});
  }
  const auto counts = pairs.distinct()
                          .map([](Cell group, Cell) { return std::pair(group, Count{1}); })
                          .reduce_by_key(std::plus{})
                          .sort_by(by_key);
  return keyed_result(table, {column_name(options.by)},
                      feed_of(counts, schema_of<Cell, Count>({column_name(options.by), "distinct"})));
}

const Registered<OnTable<DistinctOptions, distinct>> kDistinct("distinct",
                                                               "Count a column's different values",
                                                               "access.log --key host --by 'date(time)'");

}  // namespace rankfold
