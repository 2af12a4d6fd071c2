// PageRank as textbooks give it: three chained MapReduce jobs on the plain Dataset API. Ranks add up to the
// number of pages. `rankfold pagerank FOLDER --iterations N --scale pages` gives the same, much faster.
//
//   mpirun -np 2 build/examples/textbook_pagerank inputs/web --iterations 20
#include "rankfold/api/graph.h"
#include "rankfold/rankfold.h"

namespace {

using Name = std::string_view;

struct Node {
  double rank;
  std::vector<std::string> targets;
};
using Web = rankfold::Dataset<Name, Node>;

// Job 1: each page with its list of links, and rank 1.
Web link_lists(rankfold::Job& job) {
  return crawl(job, job.inputs()).map([](Name page, const std::vector<Name>& targets) {
    return std::pair(page, Node{1, {targets.begin(), targets.end()}});
  });
}

// Job 2, once for each iteration. The map sends each target a share of the page's rank, and sends the page
// its own list. The reduce adds up the shares. Pages without links share their rank among all.
Web iterate(const Web& web, double pages, double damping) {
  const double unlinked =
      web.sum([](Name, const Node& node) { return node.targets.empty() ? node.rank : 0.0; });
  return web
      .flat_map<Name, Node>([](Name page, const Node& node, auto& emit) {
        emit(page, {0, node.targets});
        for (const Name target : node.targets)
          emit(target, {node.rank / static_cast<double>(node.targets.size()), {}});
      })
      .group_by_key()
      .map([=](Name page, const rankfold::Values<Node>& messages) {
        Node node{unlinked / pages, {}};
        for (Node message : messages) {
          node.rank += message.rank;
          if (!message.targets.empty()) node.targets = std::move(message.targets);
        }
        node.rank = 1 - damping + (damping * node.rank);
        return std::pair(page, std::move(node));
      });
}

// Job 3: the pages by rank.
void write_sorted(const Web& web) {
  web.map([](Name page, const Node& node) { return std::pair(page, node.rank); })
      .sort_by(rankfold::value_descending)
      .write({"page", "rank"});
}

struct TextbookPageRank {
  std::uint64_t iterations = 10;
  double damping = 0.85;

  void declare(rankfold::Arguments& add) {
    add.inputs("A folder of pages");
    add.option("--iterations", iterations, "How many times the second job runs");
    add.option("--damping", damping, "The chance of following a link").between(0, 1);
  }

  void run(rankfold::Job& job) const {
    Web web = link_lists(job);
    const auto pages = static_cast<double>(web.count());
    for (std::uint64_t done = 0; done < iterations; ++done) web = iterate(web, pages, damping);
    write_sorted(web);
  }
};

}  // namespace

int main(int argc, char** argv) {
  return rankfold::run<TextbookPageRank>(argc, argv, "PageRank as three MapReduce jobs");
}
