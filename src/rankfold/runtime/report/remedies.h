// What each bottleneck means for a user, what to change, and by how much.
#pragma once

#include <cstdint>

#include "rankfold/runtime/report/diagnosis.h"

namespace rankfold {

// Gives `stage`, whose bottleneck is known, its explanation and its remedy.
void explain_stage(const Report& report, const StageReport& measured, StageDiagnosis& stage);

// A budget under which the job spills nothing, in whole MiB. It errs on the large side.
std::uint64_t memory_to_end_spilling(const Report& report);

Remedy remedy_for_spilling(const Report& report);
Remedy remedy_outside_stages(double seconds);

}  // namespace rankfold
