#include "rankfold/api/graph.h"

#include <array>
#include <cmath>
#include <functional>

#include "rankfold/graph/pagerank/ranking.h"

namespace rankfold {
namespace {

// A stage of a ranking. Its result stays in the ranking, so it gives out no items, unless it is the last.
class RankingStep final : public Step {
 public:
  using Work = std::function<void(Outlet&)>;

  RankingStep(Context& context, std::string label, std::shared_ptr<Step> after, Work work)
      : Step(context, std::move(label)), work_(std::move(work)) {
    if (after) add_input({std::move(after), nullptr, ""});
  }

  bool is_ordered() const override { return false; }
  bool keeps_data() const override { return true; }
  void produce(Outlet& outlet) override { work_(outlet); }

 private:
  Work work_;
};

// Each rank has one run of the pages.
class CrawlStep final : public Step {
 public:
  CrawlStep(Context& context, GraphInput input) : Step(context, input.label()), input_(std::move(input)) {}

  void produce(Outlet& outlet) override {
    outlet.begin_segment({static_cast<std::uint64_t>(context().world.rank())}, 0);
    input_.crawl(
        [&](std::string_view page, std::vector<std::string_view> targets) {
          const std::array item{detail::CrawledPages::Item(page, std::move(targets))};
          outlet.emit(std::span(item));
        },
        [&] { outlet.end_segment(); });
  }

 private:
  GraphInput input_;
};

std::shared_ptr<Step> steps_after(std::shared_ptr<Step> links, Context& context,
                                  const std::shared_ptr<Ranking>& ranking) {
  ranking->enrol(*links);
  auto built = std::make_shared<RankingStep>(context, "partition links", std::move(links),
                                             [ranking](Outlet& outlet) { outlet.count(ranking->build()); });
  auto solved = std::make_shared<RankingStep>(context, "iterate", std::move(built),
                                              [ranking](Outlet& outlet) { outlet.count(ranking->solve()); });
  return std::make_shared<RankingStep>(
      context, "ranks", std::move(solved), [ranking, &context](Outlet& outlet) {
        outlet.begin_segment({static_cast<std::uint64_t>(context.world.rank())}, 0);
        ranking->for_each([&](std::span<const RankedPage> pages) { outlet.emit(pages); });
        outlet.end_segment();
      });
}

}  // namespace

LinkStep::LinkStep(Context& context, const PageRankOptions& options)
    : Step(context, "links"),
      ranking_(std::make_shared<Ranking>(context, options, std::nullopt)),
      edges_(options.edges) {}

std::shared_ptr<Step> LinkStep::ranked(std::shared_ptr<LinkStep> links) {
  const LinkStep& step = *links;
  return steps_after(std::move(links), step.context(), step.ranking_);
}

void LinkStep::open(std::size_t /*input*/) { ranking_->read(); }

void LinkStep::add(std::string_view source, std::string_view target, std::optional<double> weight) {
  const std::array value{weight.value_or(1)};
  const bool weighted = weight && !edges_.unweighted;
  if (weighted && !(value[0] >= 0 && std::isfinite(value[0])))
    throw BadRecord("a link's weight is negative or not finite");
  ranking_->collector().add(std::array{source, target}, std::span(value).first(weighted ? 1 : 0),
                            edges_.undirected);
}

Ranks pagerank(Job& job, const std::vector<std::string>& inputs, const PageRankOptions& options) {
  Context& context = job.context();
  GraphInput input(context, inputs, options.edges);
  std::string label = input.label();
  const auto ranking = std::make_shared<Ranking>(context, options, std::move(input));
  auto read = std::make_shared<RankingStep>(context, std::move(label), nullptr,
                                            [ranking](Outlet& /*outlet*/) { ranking->read(); });
  return {job.plan(), steps_after(std::move(read), context, ranking), {}};
}

Pipeline<detail::CrawledPages, std::string_view, std::vector<std::string_view>> crawl(
    Job& job, const std::vector<std::string>& inputs) {
  EdgeOptions options;
  options.format = GraphFormat::kPages;
  return {
      job.plan(), std::make_shared<CrawlStep>(job.context(), GraphInput(job.context(), inputs, options)), {}};
}

}  // namespace rankfold
