#include "rankfold/jobs/pipe.h"

#include "rankfold/api/pipe.h"
#include "rankfold/cli/table_command.h"

namespace rankfold {
namespace {

Table reduced(Job& job, const auto& lines, const PipeOptions& options) {
  if (options.partitions == 0) return to_plain_lines(job, lines);
  const auto sorted = partition(lines, static_cast<std::uint32_t>(options.partitions));
  if (options.reducer.empty()) return to_plain_lines(job, sorted);
  return to_plain_lines(job, through(sorted, "reducer", options.reducer));
}

}  // namespace

void PipeOptions::declare(Arguments& add) {
  add.option("--mapper", mapper, "Reads a split's lines, and prints key<TAB>value")
      .shown_as("CMD")
      .required();
  add.option("--combiner", combiner, "Reads one mapper's lines sorted by key, and prints fewer")
      .shown_as("CMD");
  add.option("--reducer", reducer, "Reads a partition's lines sorted by key, and prints the result")
      .shown_as("CMD");
  add.option("--partitions", partitions, "How many reducers run; 0 writes the mappers' lines in input order")
      .between(0, 1'000'000);
  // Each split starts an interpreter.
  add.default_split_size(8 * kMiB);
}

Table pipe(Job& job, const std::vector<std::string>& inputs, const PipeOptions& options) {
  if (options.partitions == 0 && !options.reducer.empty())
    throw UsageError("--reducer needs --partitions of 1 or more.");
  const auto mapped = through(job.read_lines(inputs), "mapper", options.mapper);
  if (options.combiner.empty()) return reduced(job, mapped, options);
  return reduced(job, through(sort_each_split(mapped), "combiner", options.combiner), options);
}

const Registered<OnFiles<PipeOptions, pipe>> kPipe(
    "pipe", "Map and reduce with commands in any language",
    "books/ --mapper 'python3 mapper.py' --reducer 'python3 reducer.py'");

}  // namespace rankfold
