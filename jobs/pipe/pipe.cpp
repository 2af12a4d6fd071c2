// MapReduce with commands in any language, by Hadoop Streaming's contract.
#include "rankfold/api/pipe.h"

#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

struct Pipe {
  std::string mapper;
  std::string combiner;
  std::string reducer;
  std::uint64_t partitions = 64;

  void declare(Arguments& add) {
    add.inputs();
    add.option("--mapper", mapper, "Reads a split's lines, and prints key<TAB>value")
        .shown_as("CMD")
        .required();
    add.option("--combiner", combiner, "Reads one mapper's lines sorted by key, and prints fewer")
        .shown_as("CMD");
    add.option("--reducer", reducer, "Reads a partition's lines sorted by key, and prints the result")
        .shown_as("CMD");
    add.option("--partitions", partitions,
               "How many reducers run; 0 writes the mappers' lines in input order")
        .between(0, 1'000'000);
    // Each split starts an interpreter.
    add.default_split_size(8 * kMiB);
  }

  void run(Job& job) const {
    if (partitions == 0 && !reducer.empty()) throw UsageError("--reducer needs --partitions of 1 or more.");
    const auto mapped = through(job.read_lines(job.inputs()), "mapper", mapper);
    if (combiner.empty()) return reduce(mapped);
    reduce(through(sort_each_split(mapped), "combiner", combiner));
  }

  void reduce(const auto& lines) const {
    if (partitions == 0) return lines.write({});
    const auto sorted = partition(lines, static_cast<std::uint32_t>(partitions));
    if (reducer.empty()) return sorted.write({});
    through(sorted, "reducer", reducer).write({});
  }
};

const Registered<Pipe> kPipe("pipe", "Map and reduce with commands in any language",
                             "books/ --mapper 'python3 mapper.py' --reducer 'python3 reducer.py'");

}  // namespace
}  // namespace rankfold
