#include <memory>
#include <optional>
#include <utility>

#include "rankfold/graph/open_graph.h"
#include "rankfold/jobs/components.h"

namespace rankfold {
namespace {

// The links are read when the table is first used.
Table table_of_components(Job& job, std::shared_ptr<GraphSource> graph) {
  const auto found = std::make_shared<std::optional<Components>>();
  return to_table(job, RowFeed{schema_of<std::string_view, std::uint64_t>({"page", "component"}),
                               [&job, graph = std::move(graph), found](RowWriter* rows) {
                                 if (!*found) *found = detail::components_of(job.plan(), graph);
                                 return found->value().edge_to_writer(rows, WriteFields());
                               }});
}

}  // namespace

Components components(Job& job, const std::vector<std::string>& inputs, const ComponentsOptions& options) {
  return detail::components_of(
      job.plan(), graph_of_files(job, inputs, {}, options.edges, options.vertices, LinksKept::kForest));
}

Table components(Job& job, const std::vector<std::string>& inputs, const TableOptions& reading,
                 const ComponentsOptions& options) {
  return table_of_components(
      job, graph_of_files(job, inputs, reading, options.edges, options.vertices, LinksKept::kForest));
}

Table components(const Table& links, const ComponentsOptions& options) {
  return table_of_components(links.job(),
                             graph_of_table(links, options.edges, options.vertices, LinksKept::kForest));
}

}  // namespace rankfold
