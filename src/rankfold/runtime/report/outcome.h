// What a job leaves beside its results: its plan, its report and its summary.
#pragma once

#include "rankfold/runtime/plan.h"

namespace rankfold {

// Collective, before the job starts: throws if its report could not be written at the end.
void check_report_path(Context& context);

// Collective, once the job's work is done.
void publish_outcome(const Plan& plan);

}  // namespace rankfold
