#include "rankfold/jobs/pagerank.h"

#include "rankfold/cli/graph_command.h"

namespace rankfold {
namespace {

const Registered<OnGraph<PageRankOptions, pagerank, pagerank>> kPageRank(
    "pagerank", "Rank the pages of a graph, a site or a wiki", "edges.tsv.gz --top 10");

}  // namespace

void PageRankOptions::declare(Arguments& add) {
  declare_links(add, *this);
  add.option("--damping", damping, "The chance of following a link");
  add.option("--personalize", personalize,
             "Teleport only to these pages: an id and an optional weight a line")
      .shown_as("FILE");
  add.option("--start", start, "Start from an earlier output").shown_as("FILE");
  add.option("--tolerance", tolerance, "Stop when the L1 distance to the true scores is provably less");
  add.option("--max-iterations", max_iterations, "Fail if the tolerance takes more");
  add.option("--iterations", iterations, "Take exactly N plain power steps from the uniform vector instead")
      .excludes("--start")
      .excludes("--tolerance");
  add.choice("--scale", scale_to_pages, {{"one", false}, {"pages", true}}, "What the ranks add up to");
  add.option("--top", top, "Only the N highest pages");
  add.option(
      "--ranks-per-copy", ranks_per_copy,
      "How many ranks share one copy of what a pass reads, such as one socket's (default: a machine's)");
}

}  // namespace rankfold
