// Ranks links that are computed, not read.
#include "rankfold/api/graph.h"
#include "rankfold/rankfold.h"

int main(int argc, char** argv) {
  return rankfold::run(argc, argv, [](rankfold::Job& job) {
    const rankfold::Ranks ranks = pagerank(job.range(5000).map([](std::uint64_t number) {
      const auto i = static_cast<int>(number);
      return std::tuple((i % 97) - 5, i * i % 89, i % 4);
    }));
    ranks.top(ranks.count(), rankfold::value_descending).write({"page", "rank"});
  });
}
