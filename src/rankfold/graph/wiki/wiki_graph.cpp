#include "rankfold/graph/wiki/wiki_graph.h"

#include <array>

#include "rankfold/comm/post.h"
#include "rankfold/graph/build/numbering.h"
#include "rankfold/graph/build/record_spool.h"
#include "rankfold/graph/wiki/link_resolver.h"

namespace rankfold {
namespace {

constexpr const char* kResolving = "follow links";

class WikiGraph final : public GraphSource {
 public:
  WikiGraph(const Table& dump, const EdgeOptions& edges, Origin origin)
      : GraphSource(dump.context(), kResolving, std::move(origin)),
        pages_(WikiPagesStep::of(dump, this->origin().vertices)),
        is_undirected_(edges.undirected),
        links_(dump.context().pool) {
    add_input({pages_, nullptr, ""});
  }

  void produce(Outlet& outlet) override {
    if (!begin()) return;
    name_vertices();
    Outlet nowhere(context(), {});
    Page open;
    const auto keep = [&](Link link) { append_record(context().pool, open, links_, link); };
    LinkResolver<std::uint64_t>(context(), *pages_, [&](const WikiArticle& article) {
      return names().first_of(article.run) + article.place;
    }).for_each_link(nowhere, [&](std::uint64_t source, std::uint64_t target) {
      keep({source, target});
      if (is_undirected_ && source != target) keep({.source = target, .target = source});
    });
    links_.push(std::move(open));
    outlet.count(links_.bytes() / sizeof(Link));
  }

  LinkSupply take_links() override {
    World& world = context().world;
    const std::uint64_t bytes = world.sum(links_.bytes());
    const auto pass = [&world](const Page& page, const LinkSink& sink) {
      sink(records_of<const Link>(page), {});
      world.poll();
    };
    return {.vertices = names().vertices(),
            .links = bytes / sizeof(Link),
            .sample =
                [this, pass, step = sampling_step(context(), bytes)](const LinkSink& sink) {
                  for (std::size_t page = 0; page < links_.page_count(); page += step)
                    pass(links_.read(page), sink);
                },
            .all =
                [this, pass](const LinkSink& sink) {
                  while (!links_.empty()) pass(links_.pop(), sink);
                }};
  }

 private:
  void name_vertices() {
    VertexNames::Run* run = nullptr;
    pages_->for_each_article([&](const WikiArticle& article) {
      if (run == nullptr || run->index != article.run) run = &names().begin_run(article.run);
      run->add(article.title);
    });
    names().finish();
  }

  std::shared_ptr<WikiPagesStep> pages_;
  bool is_undirected_;
  Spool links_;
};

class TitledLinks final : public Step {
 public:
  explicit TitledLinks(const Table& dump)
      : Step(dump.context(), kResolving), pages_(WikiPagesStep::of(dump, nullptr)) {
    add_input({pages_, nullptr, ""});
  }

  void produce(Outlet& outlet) override {
    using Title = std::string_view;
    LinkResolver<Title>(context(), *pages_, [](const WikiArticle& article) {
      return article.title;
    }).for_each_link(outlet, [&](Title source, Title target) {
      const std::array link{std::pair(source, target)};
      outlet.emit(std::span(link));
    });
  }

 private:
  std::shared_ptr<WikiPagesStep> pages_;
};

}  // namespace

std::shared_ptr<GraphSource> graph_of_wiki(const Table& dump, const EdgeOptions& edges,
                                           GraphSource::Origin origin) {
  if (names_any_column(edges)) {
    throw UsageError(
        "the links of a MediaWiki dump are in its wikitext, and have no columns or weights. Leave out "
        "--source, --target and --weight, or name both --source and --target to make a link of each "
        "revision.");
  }
  return std::make_shared<WikiGraph>(dump, edges, std::move(origin));
}

std::shared_ptr<Step> titled_links(const Table& dump) { return std::make_shared<TitledLinks>(dump); }

}  // namespace rankfold
