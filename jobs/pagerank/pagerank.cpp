#include "rankfold/jobs/pagerank.h"

#include "rankfold/cli/table_command.h"

namespace rankfold {
namespace {

// Unlike OnTable, it also takes a folder of pages.
struct OnGraph {
  PageRankOptions options;
  TableOptions reading{.unnamed_format = TableFormat::kEdges};

  void declare(Arguments& add) {
    add.inputs("Edge lists, matrices, tables of links, a folder of Markdown and HTML pages, or MediaWiki dumps");
    options.declare(add);
    add.where("--where", reading.where, "links, or a dump's articles,");
    add.table(reading);
  }
  void run(Job& job) const { pagerank(job, job.inputs(), reading, options).write(); }
};

const Registered<OnGraph> kPageRank("pagerank", "Rank the pages of a graph, a site or a wiki",
                                    "edges.tsv.gz --top 10");

}  // namespace

void PageRankOptions::declare(Arguments& add) {
  add.option("--source", edges.source, "The column of the page that links").shown_as("COLUMN");
  add.option("--target", edges.target, "The column of the page that is linked to").shown_as("COLUMN");
  add.option("--weight", edges.weight, "The column of weights: a name, or a number such as 3")
      .shown_as("COLUMN");
  add.flag("--unweighted", edges.unweighted, "Ignore weights").excludes("--weight");
  add.flag("--undirected", edges.undirected, "Each link goes both ways");
  add.flag("--directed", edges.directed, "Each link goes one way, though the input says otherwise")
      .excludes("--undirected");
  add.flag("--simple", simple, "Drop self-links, and count a repeated link once");
  add.option("--vertices", vertices, "More pages, one id a line").shown_as("FILE");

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
