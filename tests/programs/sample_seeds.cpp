// Samples a table under each seed below --seeds, and prints a line for each: the first cells of its rows.
#include <iostream>

#include "rankfold/jobs/sample.h"
#include "rankfold/rankfold.h"

namespace {

struct SampleSeeds {
  rankfold::SampleOptions options;
  std::uint64_t seeds = 0;

  void declare(rankfold::Arguments& add) {
    add.inputs();
    options.declare(add);
    add.option("--seeds", seeds, "How many seeds to try");
  }

  void run(rankfold::Job& job) {
    const rankfold::Table table = open_table(job, job.inputs());
    for (options.seed = 0; options.seed < seeds; ++options.seed) {
      const auto cells =
          sample(table, options).map([](const rankfold::Row& row) { return row[0]; }).collect();
      for (const std::string_view cell : cells) std::cout << cell;
      std::cout << '\n';
    }
  }
};

}  // namespace

int main(int argc, char** argv) { return rankfold::run<SampleSeeds>(argc, argv, "Sample under many seeds"); }
