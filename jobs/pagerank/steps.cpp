#include <fmt/format.h>

#include <array>
#include <cmath>
#include <functional>

#include "rankfold/graph/link_rows.h"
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
        ranking->for_each([&](std::span<const ScoredVertex> vertices) { outlet.emit(vertices); });
        outlet.end_segment();
      });
}

Ranks rank_files(Job& job, GraphInput input, const PageRankOptions& options) {
  Context& context = job.context();
  std::string label = input.label();
  const auto ranking = std::make_shared<Ranking>(context, options, std::move(input));
  auto read = std::make_shared<RankingStep>(context, std::move(label), nullptr,
                                            [ranking](Outlet& outlet) { outlet.count(ranking->read()); });
  return {job.plan(), steps_after(std::move(read), context, ranking), {}};
}

Ranks rank_rows(const Table& links, const PageRankOptions& options) {
  const TableLayout layout{.format = TableFormat::kDataset, .names = names_of(links.schema())};
  const auto chosen = std::make_shared<LinkRows>("the table of links", layout, options.edges);
  auto step = std::make_shared<LinkStep>(links.context(), options);
  // A decimal id is its text, for as a number its digits may depend on its batch.
  const Schema ids = links.select(chosen->columns()).schema();
  const bool has_decimal_ids = ids[0].type == CellType::kDecimal || ids[1].type == CellType::kDecimal;
  links.select_numbers(chosen->columns(), has_decimal_ids ? 2 : 0)
      .feed(*step, [chosen, to = step.get()](const Row& row) { chosen->add(row, to->links()); });
  return {links.plan(), LinkStep::ranked(std::move(step)), {}};
}

Table highest_first(Job& job, const Ranks& ranks, const PageRankOptions& options) {
  return to_table(job, ranks.top(options.top.value_or(kAll), value_descending), {"page", "rank"});
}

// Only an id that is negative or huge is looked up by its digits.
template <class Integer>
void add_integers(LinkBuffer& links, Integer source, Integer target, double weight) {
  if (links.add_integers(static_cast<std::uint64_t>(source), static_cast<std::uint64_t>(target), weight))
    return;
  const fmt::format_int from(source);
  const fmt::format_int to(target);
  links.add_copies({from.data(), from.size()}, {to.data(), to.size()}, weight);
}

}  // namespace

LinkStep::LinkStep(Context& context, const PageRankOptions& options)
    : Step(context, "links"),
      ranking_(std::make_shared<Ranking>(context, options, std::nullopt)),
      edges_(options.edges) {}

LinkStep::~LinkStep() = default;

std::shared_ptr<Step> LinkStep::ranked(std::shared_ptr<LinkStep> links) {
  const LinkStep& step = *links;
  return steps_after(std::move(links), step.context(), step.ranking_);
}

void LinkStep::open(std::size_t /*input*/) { ranking_->read(); }

void LinkStep::close(std::size_t /*input*/) {
  if (links_) std::exchange(links_, nullptr)->flush();
}

LinkBuffer& LinkStep::links() {
  if (!links_) links_ = std::make_unique<LinkBuffer>(ranking_->collector());
  return *links_;
}

LinkBuffer& LinkStep::links_for(std::optional<double> weight) {
  const bool is_weighted = weight && !edges_.unweighted;
  if (is_weighted && !(*weight >= 0 && std::isfinite(*weight)))
    throw BadRecord("a link's weight is negative or not finite");
  links().set_kind(is_weighted, edges_.undirected);
  return *links_;
}

void LinkStep::add(std::string_view source, std::string_view target, std::optional<double> weight) {
  links_for(weight).add_copies(source, target, weight.value_or(1));
}

void LinkStep::add(std::int64_t source, std::int64_t target, std::optional<double> weight) {
  add_integers(links_for(weight), source, target, weight.value_or(1));
}

void LinkStep::add(std::uint64_t source, std::uint64_t target, std::optional<double> weight) {
  add_integers(links_for(weight), source, target, weight.value_or(1));
}

Ranks pagerank(Job& job, const std::vector<std::string>& inputs, const PageRankOptions& options) {
  return rank_files(job, GraphInput(job.context(), inputs, options.edges), options);
}

Table pagerank(Job& job, const std::vector<std::string>& inputs, const TableOptions& reading,
               const PageRankOptions& options) {
  return highest_first(
      job, rank_files(job, GraphInput(job.context(), inputs, options.edges, reading), options), options);
}

Table pagerank(const Table& links, const PageRankOptions& options) {
  Job& job = links.job();
  // Files say more than their rows: that links go both ways, or that there are vertices without any.
  const auto files = links.as_files();
  if (!files) return highest_first(job, rank_rows(links, options), options);
  const auto& [names, reading] = *files;
  GraphInput input(job.context(), names, options.edges, reading, job.context().list_inputs(names));
  return highest_first(job, rank_files(job, std::move(input), options), options);
}

Pipeline<detail::CrawledPages, std::string_view, std::vector<std::string_view>> crawl(
    Job& job, const std::vector<std::string>& inputs) {
  EdgeOptions options;
  options.format = GraphFormat::kPages;
  return {
      job.plan(), std::make_shared<CrawlStep>(job.context(), GraphInput(job.context(), inputs, options)), {}};
}

}  // namespace rankfold
