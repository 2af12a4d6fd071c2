#include "rankfold/graph/graph_input.h"

#include <algorithm>

#include "rankfold/base/units.h"
#include "rankfold/graph/edge_reader.h"

namespace rankfold {
namespace {

std::shared_ptr<const Inputs> list_files(Context& context, const std::vector<std::string>& names,
                                         std::optional<GraphFormat> format) {
  if (format && format != GraphFormat::kPages) {
    return context.list_inputs(names, "no pages",
                               [](std::vector<InputFile>& files) { std::erase_if(files, is_page); });
  }
  return context.list_inputs(names, "pages first", [](std::vector<InputFile>& files) {
    if (std::ranges::any_of(files, is_page)) std::erase_if(files, std::not_fn(is_page));
  });
}

}  // namespace

GraphInput::GraphInput(Context& context, std::vector<std::string> names, EdgeOptions options)
    : context_(context),
      names_(std::move(names)),
      options_(std::move(options)),
      files_(list_files(context, names_, options_.format)),
      is_site_(options_.format ? options_.format == GraphFormat::kPages
                               : std::ranges::any_of(files_->files(), is_page)) {
  if (is_site_ && !(options_.source + options_.target + options_.weight).empty()) {
    throw UsageError(files_->files().front().path +
                     ": the input is pages, which have no columns. Pass --format edges to read the edge "
                     "lists beside them.");
  }
}

std::string GraphInput::label() const {
  const std::size_t count = files_->files().size();
  if (is_site_) return "crawl " + format_count(count, "page");
  return "read " + files_->files().front().name() +
         (count > 1 ? " and " + format_count(count - 1, "more file") : "");
}

void GraphInput::read_into(LinkCollector& collector) const {
  if (is_site_) {
    crawl([&](std::string_view page, const std::vector<std::string_view>& targets) {
      collector.add_page(page);
      for (const std::string_view target : targets)
        collector.add(std::array{page, target}, {}, options_.undirected);
    });
    return;
  }
  BadRecords bad_records(*files_);
  read_edge_lists(context_.world, context_.pool, *files_, options_, bad_records, collector,
                  [&](double fraction) { context_.progress.set_fraction(fraction); });
  context_.note_skipped(bad_records);
}

void GraphInput::crawl(const std::function<void(std::string_view, std::vector<std::string_view>)>& f,
                       const std::function<void()>& at_end) const {
  World& world = context_.world;
  Site site(*files_, names_);
  BadRecords bad_records(*files_);
  const PageRange part = site.part(world);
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
  context_.progress.note(
      "found " + format_count(links, "link") + " in " + format_count(site.size(), "page") +
      (links == 0 ? " (pagerank reads edge lists beside pages only with --format edges)" : ""));
  if (auto broken = site.broken_links(world)) context_.progress.note(*std::move(broken));
  context_.note_skipped(bad_records);
}

}  // namespace rankfold
