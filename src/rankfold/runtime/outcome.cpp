#include "rankfold/runtime/outcome.h"

#include <fmt/core.h>

#include "rankfold/base/units.h"
#include "rankfold/runtime/resources.h"

namespace rankfold {
namespace {

void print_summary(Context& context) {
  World& world = context.world;
  const std::uint64_t sent = world.sum(world.bytes_sent());
  const std::uint64_t spilled = world.sum(context.pool.spilled_bytes());
  const std::uint64_t peak = world.max(peak_resident_bytes());
  context.progress.note(fmt::format("exchanged {}, spilled {}, peak memory {} a rank", format_bytes(sent),
                                    format_bytes(spilled), format_bytes(peak)));
  context.progress.print_summary(fmt::format("done in {} on {}", format_seconds(context.progress.seconds()),
                                             format_count(world.ranks(), "rank")));
}

}  // namespace

void publish_outcome(const Plan& plan) {
  Context& context = plan.context();
  if (plan.is_dry()) {
    context.write_document(context.settings.plan, plan.drawing().to_dot(context.settings.name));
    return;
  }
  print_summary(context);
}

}  // namespace rankfold
