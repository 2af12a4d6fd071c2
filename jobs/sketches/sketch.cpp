#include "rankfold/jobs/sketch.h"

#include "rankfold/api/sketches.h"
#include "rankfold/cli/table_command.h"
#include "rankfold/rankfold.h"

namespace rankfold {

void SketchShowOptions::declare(Arguments& add) { add.option("FILE", file, "A .h5 or .sk file of sketches"); }

Table sketch_show(Job& job, const SketchShowOptions& options) {
  return sketch_merge(job, {options.file}, {});
}

void SketchMergeOptions::declare(Arguments& add) {
  add.side_file("--save", save, "Where the merged sketches go: .h5, or .sk for one HyperLogLog sketch");
}

Table sketch_merge(Job& job, const std::vector<std::string>& inputs, const SketchMergeOptions& options) {
  const SavedSketches sketches(job, inputs);
  SketchOutput output(job, sketches.info(), options.save);
  return output.table(sketches.merged());
}

void SketchQueryOptions::declare(Arguments& add) {
  add.option("FILE", file, "A file of Bloom filters or Count-Min sketches");
  add.option("KEY", key, "The keys to look up");
  add.option("--keys", keys, "Look up the keys in this file, one a line").shown_as("FILE").excludes("KEY");
}

Table sketch_query(Job& job, const SketchQueryOptions& options) {
  const std::vector<std::string>& keys = options.key;
  if (keys.empty() && options.keys.empty())
    throw UsageError("no key is given. Name keys after the file, or pass --keys FILE.");
  const SavedSketches sketches(job, {options.file});
  sketches.require_room_to_look_up();
  if (keys.empty()) return sketches.look_up(read_list(job, options.keys, {"key", sketches.info().key}));
  return sketches.look_up(
      job.range(keys.size()).map([keys](std::uint64_t i) { return std::string_view(keys[i]); }));
}

const Registered<OnOptions<SketchShowOptions, sketch_show>> kShow("sketch show",
                                                                  "Print what saved sketches say",
                                                                  "monday.h5");
const Registered<OnFiles<SketchMergeOptions, sketch_merge>> kMerge("sketch merge", "Merge saved sketches",
                                                                   "monday.h5 tuesday.h5 --save week.h5");
const Registered<OnOptions<SketchQueryOptions, sketch_query>> kQuery("sketch query",
                                                                     "Look keys up in saved sketches",
                                                                     "authors.h5 alice bob");

}  // namespace rankfold
