// The options that every job has, in three groups, since a script gives each group to another call.
#pragma once

#include "rankfold/cli/arguments.h"
#include "rankfold/runtime/settings.h"

namespace rankfold {

// --encoding, --skip-bad, --max-record and --split-size.
void declare_read_options(Arguments& add, ReadOptions& read);
// --shard-size, --shard-rows, --omit-header and --for-spreadsheet.
void declare_write_options(Arguments& add, Settings& settings);
// --memory, --scratch, --checkpoint, --report and the rest.
void declare_run_options(Arguments& add, Settings& settings);

// Both throw UsageError for what no option can tell by itself.
void check_shards(const Settings& settings);
void check_run_options(const Settings& settings);

}  // namespace rankfold
