// What a job leaves beside its results: its plan, its report and its summary.
#pragma once

#include <string>

#include "rankfold/runtime/plan.h"

namespace rankfold {

class BadRecords;

// Collective. Adds the records that were skipped to the summary.
void note_skipped(Context& context, const BadRecords& bad_records);

// Collective. Writes the root's `text` to `path`, whole or not at all.
void write_document(Context& context, const std::string& path, const std::string& text);

// Collective, before the job starts: throws if its report could not be written at the end.
void check_report_path(Context& context);

// What this rank had sent and spilled at some time.
struct Moved {
  std::uint64_t sent = 0;
  std::uint64_t spilled = 0;
};

// Collective. Prints the notes and warnings so far, with the figures of the work since `before`.
void print_summary(Context& context, double seconds, Moved before = {});

// Collective, once the job's work is done.
void publish_outcome(const Plan& plan);

}  // namespace rankfold
