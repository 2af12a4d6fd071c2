#include "rankfold/runtime/context.h"

#include "rankfold/runtime/checkpoint/coordinator.h"
#include "rankfold/runtime/name_guards.h"
#include "rankfold/runtime/resources.h"

namespace rankfold {

Context::Context(World& ranks, Settings job_settings)
    : world(ranks),
      settings(std::move(job_settings)),
      scratch(choose_scratch(settings.scratch)),
      memory(agree_on_budget(ranks, settings.memory, scratch),
             settings.memory == 0 ? settings.read.max_record : 0),
      pool(memory, scratch, ranks.ranks()),
      progress(settings.name, ranks.is_root() && !settings.quiet),
      coordinator(std::make_unique<Coordinator>(*this)) {
  // A mistyped folder would otherwise show only at the first spill, hours later.
  if (!settings.scratch.empty()) File::scratch(settings.scratch);
  for (const std::string& path : {settings.output, settings.report, settings.plan})
    refuse_checkpoint_name(settings, path);
}

Context::~Context() = default;

}  // namespace rankfold
