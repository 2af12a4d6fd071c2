// Shows, merges and queries saved sketches.
#include "rankfold/api/sketches.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

struct Show {
  std::string file;

  void declare(Arguments& add) { add.option("FILE", file, "A .h5 or .sk file of sketches"); }

  void run(Job& job) const {
    const SavedSketches sketches(job, {file});
    SketchOutput(job, sketches.info(), "").write(sketches.merged());
  }
};

struct Merge {
  std::string save;

  void declare(Arguments& add) {
    add.inputs("Files of sketches that were made with the same options, folders of them, or quoted globs");
    add.option("--save", save, "Where the merged sketches go: .h5, or .sk for one HyperLogLog sketch")
        .shown_as("FILE");
  }

  void run(Job& job) const {
    const SavedSketches sketches(job, job.inputs());
    SketchOutput output(job, sketches.info(), save);
    output.write(sketches.merged());
  }
};

struct Query {
  std::string file;
  std::vector<std::string> keys;
  std::string keys_file;

  void declare(Arguments& add) {
    add.option("FILE", file, "A file of Bloom filters or Count-Min sketches");
    add.option("KEY", keys, "The keys to look up");
    add.option("--keys", keys_file, "Look up the keys in this file, one a line")
        .shown_as("FILE")
        .excludes("KEY");
  }

  void run(Job& job) const {
    if (keys.empty() && keys_file.empty())
      throw UsageError("no key is given. Name keys after the file, or pass --keys FILE.");
    const SavedSketches sketches(job, {file});
    if (keys.empty()) {
      sketches.query(read_list(job, keys_file, {"key", sketches.info().key}));
    } else {
      sketches.query(job.range(keys.size()).map([&](std::uint64_t i) { return std::string_view(keys[i]); }));
    }
  }
};

const Registered<Show> kShow("sketch show", "Print what saved sketches say", "monday.h5");
const Registered<Merge> kMerge("sketch merge", "Merge saved sketches", "monday.h5 tuesday.h5 --save week.h5");
const Registered<Query> kQuery("sketch query", "Look keys up in saved sketches", "authors.h5 alice bob");

}  // namespace
}  // namespace rankfold
