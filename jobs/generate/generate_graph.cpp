// Writes a synthetic edge list. Each link is made from its number, so every rank makes its own.
#include "rankfold/jobs/generate/synthetic.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

using Number = std::uint64_t;
using Line = std::string_view;

struct GenerateGraph : SyntheticTable {
  decltype(&synthetic::rmat_link) make_link = synthetic::rmat_link;
  std::optional<Number> pages;
  bool urls = false;

  void declare(Arguments& add) {
    SyntheticTable::declare(add);
    add.choice("--shape", make_link, {{"rmat", synthetic::rmat_link}, {"web", synthetic::web_link}},
               "Hubs without locality, or sites that link mostly to themselves");
    add.option("--pages", pages, "How many ids there are (default: one for every 16 rows)").between(1, kMost);
    add.flag("--urls", urls, "Write addresses instead of numbers");
  }

  void run(Job& job) const {
    const synthetic::GraphShape shape{seed, pages.value_or(rows / 16 + 1), rows};
    const auto links = job.range(rows).map([&](Number row) { return make_link(shape, row); });
    if (!urls) return links.write(header({"source", "target"}));
    std::string source;
    std::string target;
    links
        .map([&](synthetic::Link link) {
          synthetic::make_url(seed, link.source, source);
          synthetic::make_url(seed, link.target, target);
          return std::pair<Line, Line>(source, target);
        })
        .write(header({"source", "target"}));
  }
};

const Registered<GenerateGraph> kGraph("generate graph", "Write an edge list",
                                       "--rows 1000000 --shape web -o links.tsv");

}  // namespace
}  // namespace rankfold
