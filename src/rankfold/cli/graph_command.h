// Makes commands of functions that read a graph, with the same inputs and input options for all.
//
//   const Registered<OnGraph<PageRankOptions, pagerank>> kPageRank("pagerank", summary, example);
#pragma once

#include <string>
#include <vector>

#include "rankfold/api/graph.h"
#include "rankfold/cli/table_command.h"

namespace rankfold {

// For the declare() of options that have `edges`, `simple` and `vertices`.
template <class Options>
void declare_links(Arguments& add, Options& options) {
  EdgeOptions& edges = options.edges;
  add.option("--source", edges.source, "The column of the page that links").shown_as("COLUMN");
  add.option("--target", edges.target, "The column of the page that is linked to").shown_as("COLUMN");
  add.option("--weight", edges.weight, "The column of weights: a name, or a number such as 3")
      .shown_as("COLUMN");
  add.flag("--unweighted", edges.unweighted, "Ignore weights").excludes("--weight");
  add.flag("--undirected", edges.undirected, "Each link goes both ways");
  add.flag("--directed", edges.directed, "Each link goes one way, though the input says otherwise")
      .excludes("--undirected");
  add.flag("--simple", options.simple, "Drop self-links, and count a repeated link once");
  add.option("--vertices", options.vertices, "More pages, one id a line").shown_as("FILE");
}

// Unlike OnTable, it also takes a folder of pages.
template <class Options,
          Table (*kFunction)(Job&, const std::vector<std::string>&, const TableOptions&, const Options&)>
struct OnGraph {
  Options options;
  TableOptions reading{.unnamed_format = TableFormat::kEdges};

  void declare(Arguments& add) {
    add.inputs(
        "Edge lists, matrices, tables of links, a folder of Markdown and HTML pages, or MediaWiki dumps");
    options.declare(add);
    add.where("--where", reading.where, "links, or a dump's articles,");
    add.table(reading);
  }
  void run(Job& job) const { kFunction(job, job.inputs(), reading, options).write(); }
};

}  // namespace rankfold
