// Graphs: PageRank on the tuned kernel, connected components, and the links of a folder of pages.
// docs/pagerank.md and docs/components.md are the reference.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/dataset/job.h"
#include "rankfold/graph/components/components.h"
#include "rankfold/graph/components/least_step.h"
#include "rankfold/graph/graph_steps.h"
#include "rankfold/graph/pagerank/pagerank_options.h"

namespace rankfold {

// Records of a page's id and its rank, in no order.
using Ranks = Pipeline<detail::ScoredVertices, std::string_view, double>;

namespace detail {

Ranks ranks_of(Plan& plan, std::shared_ptr<GraphSource> graph, const PageRankOptions& options);

template <class Chain, class Id, class... Weight, class Options>
std::shared_ptr<GraphSource> graph_of(const Pipeline<Chain, Id, Id, Weight...>& links, const Options& options,
                                      LinksKept kept) {
  auto step = make_link_step(links.context(), options.edges, options.vertices, kept);
  links.feed(*step, [to = step.get()](const Id& source, const Id& target, const Weight&... weight) {
    if constexpr (std::is_integral_v<Id>) {
      using Wide = std::conditional_t<std::is_signed_v<Id>, std::int64_t, std::uint64_t>;
      to->add(Wide{source}, Wide{target}, static_cast<double>(weight)...);
    } else {
      to->add(source, target, static_cast<double>(weight)...);
    }
  });
  return step;
}

}  // namespace detail

// Ranks the graph in these files: edge lists, adjacency lists, matrices, a folder of pages, or MediaWiki
// dumps.
Ranks pagerank(Job& job, const std::vector<std::string>& inputs, const PageRankOptions& options = {});

// Ranks links that a job has computed: records of a source, a target and perhaps a weight. Ids are text or
// integers.
template <class Chain, class Id, class... Weight>
  requires(sizeof...(Weight) <= 1)
Ranks pagerank(const Pipeline<Chain, Id, Id, Weight...>& links, const PageRankOptions& options = {}) {
  return detail::ranks_of(links.plan(), detail::graph_of(links, options, LinksKept::kAll), options);
}

// The connected components of what pagerank() reads. Both find them at once, as cache() would.
Components components(Job& job, const std::vector<std::string>& inputs,
                      const ComponentsOptions& options = {});
template <class Chain, class Id>
Components components(const Pipeline<Chain, Id, Id>& links, const ComponentsOptions& options = {}) {
  return detail::components_of(links.plan(), detail::graph_of(links, options, LinksKept::kForest));
}

// Records of a vertex and the least vertex of its connected component, for each vertex that has a link, in no
// order. Vertices are any numbers, and the direction of a link is ignored.
template <class Chain>
Dataset<std::uint64_t, std::uint64_t> least_of_components(
    const Pipeline<Chain, std::uint64_t, std::uint64_t>& links) {
  auto step = std::make_shared<LeastStep>(links.context());
  links.feed(*step, [to = step.get()](std::uint64_t a, std::uint64_t b) { to->add(a, b); });
  step->enrol();
  return {links.plan(), std::move(step), {}};
}

// Records of a page and the pages that it links to, for every Markdown and HTML page in the folder, in order.
Pipeline<detail::CrawledPages, std::string_view, std::vector<std::string_view>> crawl(
    Job& job, const std::vector<std::string>& inputs);

}  // namespace rankfold
