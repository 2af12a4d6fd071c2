#include "rankfold/jobs/bloom.h"

#include "rankfold/api/sketches.h"
#include "rankfold/cli/table_command.h"

namespace rankfold {

void BloomOptions::declare(Arguments& add) {
  add.option("--key", key, "The column whose values are added; without it, whole lines").shown_as("COLUMN");
  add.option("--by", by, "Build a filter for each value of this column").shown_as("COLUMN");
  add.option("--error", error, "The rate of false positives")
      .between(BloomSizer::kMinError, BloomSizer::kMaxError);
  add.option("--capacity", capacity,
             "Size each filter for N keys, so that it merges with others (default: for the keys it gets)")
      .between(1, 1e13);
  add.side_file("--save", save, "Where the filters go").shown_as("FILE.h5").required();
}

Table bloom(const Table& table, const BloomOptions& options) {
  const auto pairs = grouped_keys(table, options.by, options.key);
  SketchOutput output(table.job(),
                      bloom_info(column_name(options.key), column_name(options.by), options.error,
                                 options.capacity.value_or(0)),
                      options.save);
  return output.table(sketch_members(table.job(), pairs, output.info()));
}

const Registered<OnTable<BloomOptions, bloom>> kBloom("bloom", "Save Bloom filters of a column's values",
                                                      "edits.csv --key user --save users.h5");

}  // namespace rankfold
