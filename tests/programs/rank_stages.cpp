// Ranks links that are counted from a table, so that the job has a stage before the ranking and one after it.
#include "rankfold/api/graph.h"
#include "rankfold/api/table.h"
#include "rankfold/rankfold.h"

int main(int argc, char** argv) {
  using Link = std::pair<std::string_view, std::string_view>;
  return rankfold::run(argc, argv, [](rankfold::Job& job) {
    const auto links =
        read_table(job, job.inputs(), {"user", "id"})
            .map([](const rankfold::Row& row) { return std::pair(Link(row[0], row[1].substr(1)), 1); })
            .reduce_by_key(std::plus{})
            .map([](const Link& link, int count) { return std::tuple(link.first, link.second, count); });
    rankfold::PageRankOptions options;
    options.iterations = 200;
    pagerank(links, options).sort_by(rankfold::value_descending).write({"page", "rank"});
  });
}
