#include "rankfold/graph/graph_input.h"

#include <fmt/core.h>

#include <algorithm>

#include "rankfold/base/units.h"
#include "rankfold/graph/link_rows.h"
#include "rankfold/runtime/report/outcome.h"
#include "rankfold/table/formats/edges/edges.h"
#include "rankfold/table/formats/mediawiki/mediawiki.h"
#include "rankfold/table/reading/table_reader.h"
#include "rankfold/table/reading/wiki_table.h"
#include "rankfold/table/table.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/integer_ids.h"

namespace rankfold {
namespace {

// Such as README.md, which comes with data as well as with a site.
bool describes_folder(const InputFile& file) {
  std::string_view stem = file.path.substr(file.path.rfind('/') + 1);
  stem = stem.substr(0, stem.find('.'));
  return std::ranges::any_of(std::array{"readme", "license", "licence", "citation", "changelog"},
                             [&](const char* name) { return equal_ignoring_case(stem, name); });
}

bool is_list(const InputFile& file) { return !is_page(file) && !describes_folder(file); }

bool is_named_like_dump(const InputFile& file) { return is_list(file) && has_xml_name(file.path); }

// What a folder stands for when it is no site.
struct OtherFiles {
  const char* kind;
  bool (*test)(const InputFile&);
};
constexpr OtherFiles kLists{"lists", is_list};
constexpr OtherFiles kDumps{"dumps", is_named_like_dump};

std::shared_ptr<const Inputs> list_files(Context& context, const std::vector<std::string>& names,
                                         std::optional<TableFormat> format, OtherFiles others = kLists) {
  const std::string kind =
      !format ? std::string("pages or ") + others.kind : (format == TableFormat::kPages ? "pages" : "lists");
  return context.listings.list(names, kind, [format, others](std::vector<InputFile>& files) {
    const auto is_content = [](const InputFile& file) { return is_page(file) && !describes_folder(file); };
    const bool has_pages = std::ranges::any_of(files, is_page);
    const bool is_site = format ? format == TableFormat::kPages
                                : std::ranges::any_of(files, is_content) ||
                                      (has_pages && std::ranges::none_of(files, others.test));
    if (!is_site) std::erase_if(files, std::not_fn(is_list));
    if (is_site && has_pages) std::erase_if(files, std::not_fn(is_page));
  });
}

bool needs_columns(const TableOptions& reading) {
  return !reading.where.empty() || !reading.let.empty() || !reading.filter.empty();
}

// To name a column of the file says that there is a header.
TableOptions with_implied_options(TableOptions reading, const EdgeOptions& edges) {
  const std::vector<std::string> computed = TableQuery(reading, Selection()).let_names();
  const auto is_name = [&](const std::string& column) {
    return !column.empty() && !is_integer_id(column) && find_column(computed, column).empty();
  };
  if (!reading.no_header && reading.names.empty() && reading.format != TableFormat::kAdjacency)
    reading.header =
        reading.header || is_name(edges.source) || is_name(edges.target) || is_name(edges.weight);
  if (reading.totals == TableOptions::Totals::kRefuse) reading.totals = TableOptions::Totals::kKeep;
  return reading;
}

FileRows rows_of_links(const std::string& name, TableLayout& layout, const EdgeOptions& edges,
                       const TableOptions& reading, LinkBuffer& links) {
  // pandas numbers its columns from 0, so one may share the name that its index is given.
  if (layout.has_row_names && std::ranges::count(layout.names, layout.names[0]) > 1)
    layout.names[0] = "index";
  const std::vector<std::string> computed = TableQuery(reading, Selection()).let_names();
  const auto chosen = std::make_shared<LinkRows>(name, layout, edges, computed);
  if (edges.unweighted && !layout.has_header && layout.format == TableFormat::kEdges)
    layout.width = kAnyWidth;
  FileRows file{.selection = {.columns = chosen->columns()},
                .use = [chosen, &links](const Rows& rows) { chosen->add(rows, links); }};
  // A computed id is its text, for as a number its digits would depend on its batch.
  if (!computed.empty()) file.selection.forms.resize(2);
  if (format_of(layout.format).open_file != nullptr)
    file.selection.forms.resize(chosen->columns().size(), {CellForm::Kind::kNumber});
  if (!chosen->has_only_link_columns() || !may_have_integer_links(layout, reading)) return file;

  file.take_lines = [chosen, layout, &receiver = links.receiver()](std::string_view lines) {
    return parse_integer_links(lines, layout, receiver.integer_limit(),
                               [&](std::span<IntegerLink> found, std::span<const double> weights) {
                                 if (chosen->is_target_first()) {
                                   for (IntegerLink& link : found) std::swap(link.source, link.target);
                                 }
                                 receiver.add(found, weights, chosen->ways());
                               });
  };
  return file;
}

}  // namespace

std::shared_ptr<const Inputs> list_if_named(Context& context, const std::string& name) {
  return name.empty() ? nullptr : context.listings.list({name});
}

GraphInput::GraphInput(Context& context, std::vector<std::string> names, EdgeOptions options,
                       TableOptions reading, std::shared_ptr<const Inputs> tables)
    : context_(context),
      names_(std::move(names)),
      options_(std::move(options)),
      reading_(reading_for(options_, std::move(reading))),
      files_(tables ? std::move(tables) : list_files(context, names_, reading_.format)),
      is_site_(reading_.format ? reading_.format == TableFormat::kPages
                               : std::ranges::any_of(files_->files(), is_page)),
      is_wiki_(!is_site_ && !names_both_ends(options_) && has_dumps(context.world, *files_, reading_)) {
  if (is_site_ && (names_any_column(options_) || needs_columns(reading_))) {
    throw UsageError(files_->files().front().path +
                     ": the input is pages, which have no columns. List their links with links, or pass "
                     "--format edges to read the edge lists beside them.");
  }
}

GraphInput GraphInput::of_pages(Context& context, std::vector<std::string> names, TableOptions reading) {
  std::shared_ptr<const Inputs> files = list_files(context, names, reading.format, kDumps);
  if (std::ranges::any_of(files->files(), is_page) ? reading.format != TableFormat::kMediaWiki
                                                   : !has_dumps(context.world, *files, reading)) {
    if (needs_columns(reading)) {
      throw UsageError(
          files->files().front().path +
          ": this is no MediaWiki dump, so it has no columns for --where, --let or --filter. List "
          "all links, and choose among them with select.");
    }
    reading.format = TableFormat::kPages;
  }
  return {context, std::move(names), {}, std::move(reading), std::move(files)};
}

Table GraphInput::open_wiki(Job& job) const {
  // A table lists its names without a filter. It must get this listing instead, for a pipe can be opened only
  // once, and a folder's README is no dump.
  context_.listings.make_default(names_, files_);
  return open_table(job, names_, reading_);
}

std::string GraphInput::label() const {
  const std::size_t count = files_->files().size();
  if (is_site_) return "crawl " + format_count(count, "page");
  return "read " + files_->files().front().name() +
         (count > 1 ? " and " + format_count(count - 1, "more file") : "");
}

void GraphInput::read_into(LinkReceiver& receiver, ReadRounds* rounds) const {
  if (is_site_) {
    crawl([&](std::string_view page, const std::vector<std::string_view>& targets) {
      receiver.add_vertex(page);
      for (const std::string_view target : targets)
        receiver.add(std::array{page, target}, {}, options_.undirected ? Ways::kBoth : Ways::kOne);
    });
    return;
  }
  read_tables(receiver, rounds);
}

void GraphInput::read_tables(LinkReceiver& receiver, ReadRounds* rounds) const {
  World& world = context_.world;
  const TableOptions reading = with_implied_options(reading_, options_);
  LinkBuffer links(receiver);
  std::uint64_t matrix_size = 0;
  std::uint64_t says_undirected = 0;
  const auto note_size = [&](const TableLayout& layout) {
    if (layout.edges && layout.edges->matrix) matrix_size = std::max(matrix_size, layout.edges->matrix->size);
  };
  // A resumed read does not open the files that are done.
  if (rounds != nullptr && rounds->next_split > 0) {
    for (auto file = static_cast<std::size_t>(world.rank()); file < files_->files().size();
         file += world.ranks())
      note_size(layout_of_file(*files_, file, reading));
  }
  const auto open_file = [&](const std::string& name, TableLayout& layout) {
    note_size(layout);
    if (layout.edges && layout.edges->is_undirected) says_undirected = 1;
    if (layout.edges && !layout.edges->doubt.empty()) context_.progress.warn(layout.edges->doubt);
    return layout.names.empty() ? FileRows{{}, [](const Rows& /*rows*/) {}}
                                : rows_of_links(name, layout, options_, reading, links);
  };
  BadRecords bad_records(*files_);
  TableReader reader(world, context_.pool, *files_, TableQuery(reading, Selection()));
  reader.read(bad_records,
              {.begin_segment = [&](Segment, double fraction) { context_.progress.set_fraction(fraction); },
               .end_segment = [&] { world.poll(); },
               .use = {},
               .rounds = rounds,
               .open_file = open_file});
  add_matrix_vertices(world.max(matrix_size), receiver);
  if (world.max(says_undirected) > 0 && !options_.directed && !options_.undirected)
    context_.progress.note("the input says that its links go both ways (--directed overrules it)");
  reader.report(context_.progress);
  note_skipped(context_, bad_records);
}

// A matrix has vertices that no entry mentions.
void GraphInput::add_matrix_vertices(std::uint64_t count, LinkReceiver& receiver) const {
  constexpr std::uint64_t kLeastBytesForEachVertex = 8;
  constexpr std::uint64_t kMostOnScratch = std::uint64_t{1} << 32;
  constexpr std::uint64_t kBetweenPolls = 1 << 16;
  World& world = context_.world;
  const std::uint64_t in_memory = world.sum(context_.memory.limit()) / kLeastBytesForEachVertex;
  if (count > in_memory && (receiver.needs_vertices_in_memory() || count > kMostOnScratch)) {
    throw Error(fmt::format(
        "the matrix has {}, far more than fit in --memory. Check its size line, or run on more ranks.",
        format_count(count, "page")));
  }
  const VertexRange part = even_part(count, static_cast<std::uint64_t>(world.rank()), world.ranks());
  for (std::uint64_t vertex = part.first; vertex < part.end; ++vertex) {
    receiver.add_vertex(std::to_string(vertex + 1));
    if (vertex % kBetweenPolls == 0) world.poll();
  }
}

void GraphInput::crawl(const std::function<void(std::string_view, std::vector<std::string_view>)>& f,
                       const std::function<void()>& at_end) const {
  World& world = context_.world;
  Site site(*files_, names_);
  BadRecords bad_records(*files_);
  const VertexRange part = site.part(world);
  std::uint64_t links = 0;
  for (std::size_t page = part.first; page < part.end; ++page) {
    world.set_position(position_of({page}));
    std::vector<std::string_view> targets;
    for (const std::size_t target : site.targets(page, bad_records)) targets.emplace_back(site.name(target));
    links += targets.size();
    f(site.name(page), std::move(targets));
    context_.progress.set_fraction(static_cast<double>(page - part.first) / static_cast<double>(part.size()));
    world.poll();
  }
  at_end();
  links = world.sum(links);
  context_.progress.note("found " + format_count(links, "link") + " in " + format_count(site.size(), "page"));
  if (links == 0 && !reading_.format) {
    context_.progress.warn(
        "the input was taken for pages, and none links to another. To read edge lists beside "
        "them, pass --format edges.");
  }
  if (auto broken = site.broken_links(world)) context_.progress.note(*std::move(broken));
  note_skipped(context_, bad_records);
}

}  // namespace rankfold
