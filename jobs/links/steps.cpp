#include <array>

#include "rankfold/api/graph.h"
#include "rankfold/api/wiki.h"
#include "rankfold/graph/graph_input.h"
#include "rankfold/graph/wiki/wiki_graph.h"
#include "rankfold/jobs/links.h"

namespace rankfold {
namespace {

using Title = std::string_view;
using CrawledSite = Pipeline<detail::CrawledPages, Title, std::vector<Title>>;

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

CrawledSite crawl_input(Job& job, GraphInput input) {
  return {job.plan(), std::make_shared<CrawlStep>(job.context(), std::move(input)), {}};
}

}  // namespace

CrawledSite crawl(Job& job, const std::vector<std::string>& inputs) {
  return crawl_input(job, GraphInput(job.context(), inputs, {.format = GraphFormat::kPages}));
}

Table links(const Table& dump) {
  if (!is_wiki(dump)) throw UsageError("links needs a table that is read from MediaWiki dumps.");
  const Pipeline<detail::Pairs<Title, Title>, Title, Title> pairs(dump.plan(), titled_links(dump), {});
  return to_table(dump.job(), pairs, {"source", "target"});
}

Table links(Job& job, const std::vector<std::string>& inputs, const LinksOptions& options) {
  GraphInput input = GraphInput::of_pages(job.context(), inputs, options.reading);
  if (input.is_wiki()) return links(input.open_wiki(job));
  const auto pairs =
      crawl_input(job, std::move(input))
          .flat_map<Title, Title>([](Title page, const std::vector<Title>& targets, auto& emit) {
            for (const Title target : targets) emit(page, target);
          });
  return to_table(job, pairs, {"source", "target"});
}

}  // namespace rankfold
