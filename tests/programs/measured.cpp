// Measures in a user's job, by a key that a function makes and may refuse. The totals are used twice.
#include "rankfold/api/measures.h"
#include "rankfold/rankfold.h"

int main(int argc, char** argv) {
  using namespace rankfold;
  return run(argc, argv, [](Job& job) {
    using enum Measure::Kind;
    const Measures measures({{kMedian, "x"},
                             {.kind = kQuantile, .column = "x", .fraction = {9, -1}},
                             {kSd, "x"},
                             {.kind = kCorr, .column = "x", .other = "y"},
                             {kDistinct, "tag"}});
    const auto totals =
        measures.by_key(measures.select(open_table(job, job.inputs()), {"key"}), [](const Row& row) {
          if (row[0].empty()) throw BadRecord("the key is empty");
          return std::string(row[0].substr(0, 2));
        });
    job.note(std::to_string(totals.count()) + " keys");
    totals
        .map([&](std::string_view key, Totals own) {
          return std::tuple(key, own.count, measures.results(own));
        })
        .write(measures.names_after({"key", "count"}));
  });
}
