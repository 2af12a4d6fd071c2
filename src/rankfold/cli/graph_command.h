// Makes commands of functions that read a graph, with the same inputs and input options for all.
//
//   const Registered<OnGraph<PageRankOptions, pagerank, pagerank>> kPageRank("pagerank", summary, example);
#pragma once

#include <string>
#include <type_traits>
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

// Unlike OnTable, it also takes a folder of pages. `kOnTable` is for links that another command computes.
template <class Options,
          Table (*kFunction)(Job&, const std::vector<std::string>&, const TableOptions&, const Options&),
          Table (*kOnTable)(const Table&, const Options&) = nullptr>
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

  static constexpr bool kTakesTables = !std::is_same_v<OnGraph, OnGraph<Options, kFunction>>;
  static Table call(Job& job, const Operands& operands, const Options& given) {
    if constexpr (kTakesTables) {
      // Where the columns do not say which is which, the files are read by the rules for edge lists.
      if (!operands.tables.empty() &&
          (operands.files.empty() || has_both_ends(names_of(operands.tables[0].schema()), given.edges)))
        return kOnTable(operands.tables[0], given);
    }
    TableOptions of_links = operands.reading;
    of_links.unnamed_format = TableFormat::kEdges;
    return kFunction(job, operands.files, of_links, given);
  }
  static constexpr TableFunction kTableFunction{
      kTakesTables ? TableFunction::Takes::kFilesOrTable : TableFunction::Takes::kReadFiles,
      declare_call<Options, call>};
};

}  // namespace rankfold
