#include <functional>

#include "rankfold/graph/open_graph.h"
#include "rankfold/graph/pagerank/ranking.h"
#include "rankfold/jobs/pagerank.h"

namespace rankfold {
namespace {

// A stage of a ranking. Its result stays in the ranking, so it gives out no items, unless it is the last.
class RankingStep final : public Step {
 public:
  using Work = std::function<void(Outlet&)>;

  RankingStep(Context& context, std::string label, std::shared_ptr<Step> after, Work work)
      : Step(context, std::move(label)), work_(std::move(work)) {
    add_input({std::move(after), nullptr, ""});
  }

  bool is_ordered() const override { return false; }
  bool keeps_data() const override { return true; }
  void produce(Outlet& outlet) override { work_(outlet); }

 private:
  Work work_;
};

Table highest_first(Job& job, std::shared_ptr<GraphSource> graph, const PageRankOptions& options) {
  const Ranks ranks = detail::ranks_of(job.plan(), std::move(graph), options);
  return to_table(job, ranks.top(options.top.value_or(kAll), value_descending), {"page", "rank"});
}

}  // namespace

Ranks detail::ranks_of(Plan& plan, std::shared_ptr<GraphSource> graph, const PageRankOptions& options) {
  Context& context = plan.context();
  const auto ranking = std::make_shared<Ranking>(context, options, graph);
  ranking->enrol();
  auto built = std::make_shared<RankingStep>(context, "partition links", std::move(graph),
                                             [ranking](Outlet& outlet) { outlet.count(ranking->build()); });
  auto solved = std::make_shared<RankingStep>(context, "iterate", std::move(built),
                                              [ranking](Outlet& outlet) { outlet.count(ranking->solve()); });
  auto ranks =
      std::make_shared<RankingStep>(context, "ranks", std::move(solved), [ranking, &context](Outlet& outlet) {
        outlet.begin_segment({static_cast<std::uint64_t>(context.world.rank())}, 0);
        ranking->for_each([&](std::span<const ScoredVertex> vertices) { outlet.emit(vertices); });
        outlet.end_segment();
      });
  return {plan, std::move(ranks), {}};
}

Ranks pagerank(Job& job, const std::vector<std::string>& inputs, const PageRankOptions& options) {
  return detail::ranks_of(job.plan(), graph_of_files(job, inputs, {}, options.edges, options.vertices),
                          options);
}

Table pagerank(Job& job, const std::vector<std::string>& inputs, const TableOptions& reading,
               const PageRankOptions& options) {
  return highest_first(job, graph_of_files(job, inputs, reading, options.edges, options.vertices), options);
}

Table pagerank(const Table& links, const PageRankOptions& options) {
  return highest_first(links.job(), graph_of_table(links, options.edges, options.vertices), options);
}

}  // namespace rankfold
