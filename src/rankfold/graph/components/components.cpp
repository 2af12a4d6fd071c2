#include "rankfold/graph/components/components.h"

#include <tuple>
#include <vector>

#include "rankfold/base/units.h"
#include "rankfold/dataset/numbered.h"
#include "rankfold/dataset/quiet_join.h"
#include "rankfold/graph/build/grouping.h"
#include "rankfold/graph/components/contraction.h"
#include "rankfold/graph/components/dense_forest.h"
#include "rankfold/graph/components/forest_step.h"
#include "rankfold/graph/components/shared_forest.h"
#include "rankfold/shuffle/join/join_now.h"

namespace rankfold {
namespace {

// A component goes by the least number of its vertices until it has a number of its own. That depends on the
// graph alone, so what a checkpoint has saved of one run fits what another computes.
using ComponentLabel = std::uint64_t;

// Gives out a Record for each vertex, whose fields are its component and its id.
class MembersStep final : public Step {
 public:
  MembersStep(Context& context, std::shared_ptr<GraphSource> graph)
      : Step(context, "contract"),
        graph_(graph),
        saved_(context, *graph, graph->origin().options),
        members_(context.pool) {
    add_input({std::move(graph), nullptr, ""});
  }

  bool is_ordered() const override { return false; }
  bool keeps_data() const override { return true; }
  void produce(Outlet& outlet) override {
    if (graph_) find_members(*std::exchange(graph_, nullptr));
    emit_records(context().world, members_, outlet);
  }

 private:
  void find_members(GraphSource& graph) {
    RecordStore labels(context().pool);
    labels.reset();
    Contraction contraction(context(), saved_);
    // The vertices get their names here, so a resumed job needs the numbering too.
    if (const LinkSupply supply = graph.take_links(); !saved_.has_state()) {
      supply.all([&](std::span<const Link> links, std::span<const double> /*weights*/) {
        for (const auto [source, target] : links) contraction.add(source, target);
      });
    }
    const std::uint64_t rounds =
        contraction.finish([&](std::uint64_t vertex, ComponentLabel label) { labels.add(vertex, label); });
    context().progress.note("contracted the graph in " + format_count(rounds, "round"));
    name_members(graph.names(), labels);
  }

  // A vertex that has no link has no label, and is its own component.
  void name_members(VertexNames& names, RecordStore& labels) {
    World& world = context().world;
    const auto named = [&](RecordStore& side) {
      names.for_each([&](std::uint64_t vertex, std::span<const std::string_view> ids) {
        for (const std::string_view id : ids) side.add(vertex++, id);
      });
      names.runs().clear();
    };
    members_.reset();
    join_now(context(), JoinKind::kLeft, named, (names.bytes() / world.ranks()) + labels.bytes(),
             emptying(world, labels), [&](std::span<const Match> matches) {
               for (const Match& match : matches) {
                 Decoder label(match.right.data() != nullptr ? match.right : match.left.key);
                 members_.add(std::tuple(), decode<Form::kKey, ComponentLabel>(label), match.left.value);
               }
             });
  }

  std::shared_ptr<GraphSource> graph_;
  SavedRounds saved_;
  RecordStore members_;
};

struct ComponentSummary {
  std::uint64_t size = 0;
  std::string first_page;
};

void add_pages(ComponentSummary& summary, std::uint64_t count, std::string_view first_page) {
  if (count > 0 && (summary.size == 0 || first_page < summary.first_page)) summary.first_page = first_page;
  summary.size += count;
}

// Records of a component's label and its number.
auto number_components(const Dataset<ComponentLabel, std::string_view>& members) {
  const auto add_page = [](ComponentSummary& summary, std::string_view page) { add_pages(summary, 1, page); };
  const auto merge = [](ComponentSummary& summary, const ComponentSummary& more) {
    add_pages(summary, more.size, more.first_page);
  };
  const auto by_order = [](ComponentLabel label, const ComponentSummary& summary) {
    return std::pair(std::pair(Descending(summary.size), std::string_view(summary.first_page)), label);
  };
  const Numbered<ComponentLabel> labels = numbered_cache(
      members.aggregate_by_key(ComponentSummary(), add_page, merge).map(by_order).values_by_key(),
      "number components");
  members.context().progress.note(describe_components(labels.count()));
  return labels.records().map(
      [](std::uint64_t place, ComponentLabel label) { return std::pair(label, place + 1); });
}

// Sorts pages by their components' numbers and their ids. Gives out each PageInComponent.
class PageSortStep final : public StoringStep {
 public:
  explicit PageSortStep(Context& context) : StoringStep(context, "sort pages") {}

  void add(std::string_view page, std::uint64_t component) { store().add(std::pair(component, page)); }

  void produce(Outlet& outlet) override {
    std::vector<PageInComponent> items;
    for_each_sorted_bucket(context(), store(), outlet, [&](std::size_t /*bucket*/, SortedCursor& cursor) {
      for (; !cursor.at_end(); cursor.advance()) {
        Decoder in(cursor.record().key);
        const auto component = decode<Form::kKey, std::uint64_t>(in);
        items.emplace_back(decode<Form::kKey, std::string_view>(in), component);
        // An id with a zero byte is a view into the decoder.
        if (!cursor.is_last_of_batch() && in.unescaped.empty()) continue;
        outlet.emit(std::span(items));
        items.clear();
      }
    });
  }
};

std::shared_ptr<Step> sort_members(Plan& plan, std::shared_ptr<MembersStep> step) {
  Context& context = plan.context();
  const Dataset<ComponentLabel, std::string_view> members(plan, std::move(step), {});

  const auto pages = quiet_join(members, number_components(members));
  auto sorted = std::make_shared<PageSortStep>(context);
  pages.feed(*sorted, [to = sorted.get()](ComponentLabel /*label*/, std::string_view page,
                                          std::uint64_t number) { to->add(page, number); });
  return sorted;
}

}  // namespace

std::string describe_components(std::uint64_t count) { return "found " + format_count(count, "component"); }

Components detail::components_of(Plan& plan, const std::shared_ptr<GraphSource>& graph) {
  // It opens its part of a checkpoint, which an earlier run may have saved even if this one does not need it.
  auto members = std::make_shared<MembersStep>(plan.context(), graph);
  if (const auto read = std::dynamic_pointer_cast<ForestStep>(graph); read && !plan.is_dry()) {
    plan.run_now(read);
    if (can_share_forest(plan.context(), read->forest()))
      return {plan, share_forest(plan, std::move(read->forest().sets())), {}};
  }
  return {plan, sort_members(plan, std::move(members)), {}};
}

}  // namespace rankfold
