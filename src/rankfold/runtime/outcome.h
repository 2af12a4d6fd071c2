// What a job leaves beside its results: its plan, its report and its summary.
#pragma once

#include "rankfold/runtime/plan.h"

namespace rankfold {

// Collective, once the job's work is done.
void publish_outcome(const Plan& plan);

}  // namespace rankfold
