// Saves a Bloom filter of a column's values, or one for each value of another column.
#include "rankfold/api/sketches.h"
#include "rankfold/rankfold.h"
#include "rankfold/table/table_keys.h"

namespace rankfold {
namespace {

struct Bloom {
  std::string key;
  std::string by;
  double error = 0.02;
  std::optional<std::uint64_t> capacity;
  std::string save;
  TableOptions options;

  void declare(Arguments& add) {
    add.inputs();
    add.option("--key", key, "The column whose values are added; without it, whole lines").shown_as("COLUMN");
    add.option("--by", by, "Build a filter for each value of this column").shown_as("COLUMN");
    add.option("--error", error, "The rate of false positives")
        .between(BloomSizer::kMinError, BloomSizer::kMaxError);
    add.option("--capacity", capacity,
               "Size each filter for N keys, so that it merges with others (default: for the keys it gets)")
        .between(1, 1e13);
    add.option("--save", save, "Where the filters go").shown_as("FILE.h5").required();
    add.where("--where", options.where);
    add.table(options);
  }

  void run(Job& job) const {
    const auto pairs = read_grouped_keys(job, by, key, options);
    SketchOutput output(job, bloom_info(column_name(key), column_name(by), error, capacity.value_or(0)),
                        save);
    output.write(sketch_members(job, pairs, output.info()));
  }
};

const Registered<Bloom> kBloom("bloom", "Save Bloom filters of a column's values",
                               "edits.csv --key user --save users.h5");

}  // namespace
}  // namespace rankfold
