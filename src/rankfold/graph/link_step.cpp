#include <fmt/format.h>

#include <cmath>

#include "rankfold/graph/components/forest_step.h"
#include "rankfold/graph/graph_input.h"
#include "rankfold/graph/graph_steps.h"
#include "rankfold/graph/link_buffer.h"

namespace rankfold {
namespace {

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

std::shared_ptr<LinkStep> make_link_step(Context& context, const EdgeOptions& edges,
                                         const std::string& vertices, LinksKept kept) {
  GraphSource::Origin origin{.options = options_text(edges, {}),
                             .vertices = list_if_named(context, vertices)};
  if (kept == LinksKept::kForest) return std::make_shared<ForestStep>(context, edges, std::move(origin));
  return std::make_shared<LinkStep>(context, "links", edges, std::move(origin));
}

LinkStep::LinkStep(Context& context, std::string label, EdgeOptions edges, Origin origin)
    : CollectedGraph(context, std::move(label), std::move(origin)), edges_(std::move(edges)) {}

LinkStep::~LinkStep() = default;

void LinkStep::open(std::size_t /*input*/) {
  if (begin_collecting()) add_listed_vertices();
}

void LinkStep::flush() {
  if (links_) std::exchange(links_, nullptr)->flush();
}

LinkBuffer& LinkStep::links() {
  if (!links_) links_ = std::make_unique<LinkBuffer>(receiver());
  return *links_;
}

LinkBuffer& LinkStep::links_for(std::optional<double> weight) {
  const bool is_weighted = weight && !edges_.unweighted;
  if (is_weighted && !(*weight >= 0 && std::isfinite(*weight)))
    throw BadRecord("a link's weight is negative or not finite");
  links().set_kind(is_weighted, edges_.undirected ? Ways::kBoth : Ways::kOne);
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

}  // namespace rankfold
