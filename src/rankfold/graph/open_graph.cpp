#include "rankfold/graph/open_graph.h"

#include <algorithm>
#include <array>

#include "rankfold/graph/build/link_receiver.h"
#include "rankfold/graph/components/forest_step.h"
#include "rankfold/graph/graph_input.h"
#include "rankfold/graph/graph_steps.h"
#include "rankfold/graph/link_rows.h"
#include "rankfold/graph/wiki/wiki_graph.h"
#include "rankfold/table/reading/table_reader.h"
#include "rankfold/table/reading/wiki_table.h"

namespace rankfold {
namespace {

class GraphInFiles final : public CollectedGraph {
 public:
  GraphInFiles(Context& context, GraphInput input, Origin origin)
      : CollectedGraph(context, input.label(), std::move(origin)), input_(std::move(input)) {}

  void produce(Outlet& outlet) override {
    if (!begin_collecting()) return;
    input_.read_into(receiver());
    add_listed_vertices();
    outlet.count(receiver().links_added());
  }

 private:
  GraphInput input_;
};

// Reads files into the step after it. Unlike GraphInFiles, it is a stage that a checkpoint can save in parts.
class LinkReading final : public Step {
 public:
  LinkReading(Context& context, GraphInput input, CollectedGraph& into)
      : Step(context, input.label()), input_(std::move(input)), into_(into) {}

  bool reads_in_rounds() const override { return true; }
  void produce(Outlet& outlet) override {
    const std::uint64_t restored = into_.receiver().links_added();
    input_.read_into(into_.receiver(), outlet.rounds());
    outlet.count(into_.receiver().links_added() - restored);
  }

 private:
  GraphInput input_;
  CollectedGraph& into_;
};

std::shared_ptr<GraphSource> graph_of_input(Job& job, GraphInput input, const EdgeOptions& edges,
                                            const std::string& vertices, LinksKept kept) {
  GraphSource::Origin origin{.options = input.options_text(),
                             .files = input.files(),
                             .names = input.is_site() ? std::vector<std::string>() : input.names(),
                             .vertices = list_if_named(job.context(), vertices)};
  if (input.is_wiki()) return graph_of_wiki(input.open_wiki(job), edges, std::move(origin));
  if (kept == LinksKept::kAll)
    return std::make_shared<GraphInFiles>(job.context(), std::move(input), std::move(origin));
  auto forest = std::make_shared<ForestStep>(job.context(), edges, std::move(origin));
  input.ignore_direction();
  forest->add_input({std::make_shared<LinkReading>(job.context(), std::move(input), *forest), nullptr, ""});
  return forest;
}

std::shared_ptr<GraphSource> graph_of_rows(const Table& links, const EdgeOptions& edges,
                                           const std::string& vertices, LinksKept kept) {
  const TableLayout layout{.format = TableFormat::kDataset, .names = names_of(links.schema())};
  const auto chosen = std::make_shared<LinkRows>("the table of links", layout, edges);
  auto step = make_link_step(links.context(), edges, vertices, kept);
  // A decimal id is its text, for as a number its digits may depend on its batch.
  const Schema ids = links.select(chosen->columns()).schema();
  const bool has_decimal_ids = ids[0].type == CellType::kDecimal || ids[1].type == CellType::kDecimal;
  links.select_numbers(chosen->columns(), has_decimal_ids ? 2 : 0)
      .feed(*step, [chosen, to = step.get()](const Row& row) { chosen->add(row, to->links()); });
  return step;
}

bool is_only_header_and_rows(const TableLayout& layout) {
  using enum TableFormat;
  return std::ranges::count(std::array{kCsv, kTsv, kJsonl, kParquet, kHdf5}, layout.format) > 0 &&
         layout.has_header && !layout.has_row_names && layout.above.lines == PassedOver().lines;
}

}  // namespace

std::shared_ptr<GraphSource> graph_of_files(Job& job, const std::vector<std::string>& inputs,
                                            const TableOptions& reading, const EdgeOptions& edges,
                                            const std::string& vertices, LinksKept kept) {
  return graph_of_input(job, GraphInput(job.context(), inputs, edges, reading), edges, vertices, kept);
}

std::shared_ptr<GraphSource> graph_of_table(const Table& table, const EdgeOptions& edges,
                                            const std::string& vertices, LinksKept kept) {
  Context& context = table.context();
  // Files say more than their rows: that links go both ways, or that there are vertices without any.
  if (const auto files = table.as_files()) {
    const auto& [names, reading] = *files;
    return graph_of_input(table.job(),
                          GraphInput(context, names, edges, reading, context.listings.list(names)), edges,
                          vertices, kept);
  }
  // graph_of_wiki() refuses this table, whose first two columns would otherwise be taken for links.
  const bool is_dump =
      !names_both_ends(edges) && is_wiki(table) && !find_column(names_of(table.schema()), "wikitext").empty();
  if (is_dump) return graph_of_wiki(table, edges, {});
  const std::array<std::string, 3> of_dumps{"title", "revision", "wikitext"};
  if (!names_both_ends(edges) && has_columns(names_of(table.schema()), of_dumps)) {
    throw UsageError(
        "the links of a wiki are read from its dump, and this table is computed. Choose articles with "
        "--where or --filter on the dump itself, or name both --source and --target to make a link of each "
        "row.");
  }
  return graph_of_rows(table, edges, vertices, kept);
}

bool has_only_rows(const Table& table) {
  const auto files = table.as_files();
  if (!files) return false;
  World& world = table.context().world;
  const std::shared_ptr<const Inputs> inputs = table.context().listings.list(files->first);
  bool says_more = false;
  try {
    const std::vector<std::string> names = layout_of_file(*inputs, 0, files->second).names;
    for (auto file = static_cast<std::size_t>(world.rank()); !says_more && file < inputs->files().size();
         file += world.ranks()) {
      const TableLayout layout = layout_of_file(*inputs, file, files->second);
      says_more = !is_only_header_and_rows(layout) || layout.names != names;
    }
  } catch (const Error&) {
    // Whatever reads the file reports this, with the errors of the other files in their order.
    says_more = true;
  }
  return !world.any(says_more);
}

}  // namespace rankfold
