#include "rankfold/graph/graph_source.h"

#include "rankfold/graph/build/numbering.h"
#include "rankfold/graph/vertex_lists.h"

namespace rankfold {

void GraphSource::skip() {
  is_skipped_ = true;
  for (Edge& edge : inputs()) edge.is_needless = true;
}

bool GraphSource::begin() {
  if (on_begin) on_begin();
  return !is_skipped_;
}

CollectedGraph::CollectedGraph(Context& context, std::string label, Origin origin)
    : GraphSource(context, std::move(label), std::move(origin)) {}

CollectedGraph::~CollectedGraph() = default;

bool CollectedGraph::begin_collecting() {
  if (!begin()) return false;
  constexpr std::uint64_t kGuess = 64 * kMiB;
  std::uint64_t bytes = origin().files ? 0 : kGuess;
  if (origin().files) {
    for (const InputFile& file : origin().files->files()) bytes += file.is_pipe ? kGuess : file.size;
  }
  collector_ = std::make_unique<LinkCollector>(context().world, context().pool, bytes);
  return true;
}

LinkReceiver& CollectedGraph::receiver() { return *collector_; }

void CollectedGraph::add_listed_vertices() {
  if (origin().vertices)
    read_vertices(context(), *origin().vertices, [&](std::string_view id) { receiver().add_vertex(id); });
}

LinkSupply CollectedGraph::take_links() { return number_vertices(context(), std::move(collector_), names()); }

}  // namespace rankfold
