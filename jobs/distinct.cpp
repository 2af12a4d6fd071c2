// Counts the different values of a column, or the different lines, in all or for each value of another.
#include "rankfold/api/sketches.h"
#include "rankfold/rankfold.h"
#include "rankfold/table/table_keys.h"

namespace rankfold {
namespace {

using Count = std::uint64_t;
using Cell = std::string_view;

struct Distinct {
  std::string key;
  std::string by;
  bool approx = false;
  Count bits = HyperLogLog::kDefaultBits;
  std::string save;
  TableOptions options;

  void declare(Arguments& add) {
    add.inputs();
    add.option("--key", key, "The column whose values are counted; without it, whole lines")
        .shown_as("COLUMN");
    add.option("--by", by, "Count for each value of this column").shown_as("COLUMN");
    add.flag("--approx", approx, "Estimate with HyperLogLog, in fixed memory, and print 95% bounds");
    add.option("--bits", bits, "The sketch has 2^N registers; 2 more halve its error")
        .between(HyperLogLog::kMinBits, HyperLogLog::kMaxBits)
        .needs("--approx");
    add.option("--save", save, "Keep the sketch: .h5, or .sk for Apache DataSketches")
        .shown_as("FILE")
        .needs("--approx");
    add.where("--where", options.where);
    add.table(options);
  }

  void run(Job& job) const {
    const auto pairs = read_grouped_keys(job, by, key, options);
    if (approx) {
      SketchOutput output(job, hyperloglog_info(column_name(key), column_name(by), bits), save);
      output.write(sketch_distinct(job, pairs, output.info()));
      return;
    }
    if (by.empty()) {
      const Count count = pairs.map([](Cell, Cell value) { return value; }).distinct().count();
      job.range(1).map([count](Count) { return count; }).write({"distinct"});
      return;
    }
    pairs.distinct()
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
