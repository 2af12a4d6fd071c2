// Ranks the pages of a graph, highest first.
#include "rankfold/api/graph.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

struct PageRank {
  PageRankOptions options;
  bool header = false;
  bool no_header = false;
  std::optional<std::uint64_t> top;

  void declare(Arguments& add) {
    using enum GraphFormat;
    EdgeOptions& edges = options.edges;
    add.inputs("Edge lists, matrices, or a folder of Markdown and HTML pages");
    add.choice("--format", edges.format,
               {{"edges", kEdges},
                {"adjacency", kAdjacency},
                {"mtx", kMatrixMarket},
                {"csv", kCsv},
                {"tsv", kTsv},
                {"jsonl", kJsonl},
                {"h5", kHdf5},
                {"pages", kPages}},
               "What the input is (default: by its name and first lines)");
    add.delimiter(edges.delimiter);
    add.decimal_mark(edges.decimal_mark);
    add.flag("--header", header, "The first row names the columns");
    add.flag("--no-header", no_header, "The first row is a link").excludes("--header");
    add.option("--source", edges.source, "The column of the page that links").shown_as("COLUMN");
    add.option("--target", edges.target, "The column of the page that is linked to").shown_as("COLUMN");
    add.option("--weight", edges.weight, "The column of weights: a name, or a number such as 3")
        .shown_as("COLUMN");
    add.flag("--unweighted", edges.unweighted, "Ignore weights").excludes("--weight");
    add.flag("--undirected", edges.undirected, "Each link goes both ways");
    add.flag("--simple", options.simple, "Drop self-links, and count a repeated link once");
    add.option("--vertices", options.vertices, "More pages, one id a line").shown_as("FILE");

    add.option("--damping", options.damping, "The chance of following a link");
    add.option("--personalize", options.personalize,
               "Teleport only to these pages: an id and an optional weight a line")
        .shown_as("FILE");
    add.option("--start", options.start, "Start from an earlier output").shown_as("FILE");
    add.option("--tolerance", options.tolerance,
               "Stop when the L1 distance to the true ranks is provably less");
    add.option("--max-iterations", options.max_iterations, "Fail if the tolerance takes more");
    add.option("--iterations", options.iterations,
               "Take exactly N plain power steps from the uniform vector instead")
        .excludes("--start")
        .excludes("--tolerance");
    add.choice("--scale", options.scale_to_pages, {{"one", false}, {"pages", true}},
               "What the ranks add up to");
    add.option("--top", top, "Only the N highest pages");
    add.option(
        "--ranks-per-copy", options.ranks_per_copy,
        "How many ranks share one copy of what a pass reads, such as one socket's (default: a machine's)");
  }

  void run(Job& job) {
    if (header || no_header) options.edges.header = header;
    pagerank(job, job.inputs(), options).top(top.value_or(kAll), value_descending).write({"page", "rank"});
  }
};

const Registered<PageRank> kPageRank("pagerank", "Rank the pages of a graph or a site",
                                     "edges.tsv.gz --top 10");

}  // namespace
}  // namespace rankfold
