#include "rankfold/graph/components/forest_step.h"

#include <fmt/ranges.h>

#include <utility>

#include "rankfold/graph/components/dense_forest.h"

namespace rankfold {

ForestStep::ForestStep(Context& context, const EdgeOptions& edges, Origin origin)
    : LinkStep(context, "forest", edges, std::move(origin)) {}

ForestStep::~ForestStep() = default;

void ForestStep::open(std::size_t /*input*/) {
  begin_collecting();
  forest_ = std::make_unique<DenseForest>(context().memory, collector());
  add_listed_vertices();
}

LinkReceiver& ForestStep::receiver() { return *forest_; }

DenseForest& ForestStep::forest() { return *forest_; }

LinkSupply ForestStep::take_links() {
  std::exchange(forest_, nullptr)->pass_on(context().world);
  return LinkStep::take_links();
}

std::string ForestStep::saved_as(const std::string& label) const {
  return fmt::format("{} {}", label, fmt::join(origin().options, " "));
}

void ForestStep::set_journal(std::size_t /*input*/, Journal* journal) { forest_->set_journal(journal); }

void ForestStep::restore(std::size_t /*input*/, const Record& record) { forest_->restore(record); }

}  // namespace rankfold
