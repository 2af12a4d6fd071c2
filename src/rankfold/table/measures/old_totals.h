// Totals as release 0.1.0 saved them in checkpoints, in the aggregation or in the sort after it. They are
// told from today's by their size, so a job that is stopped again may have both kinds under one label.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "rankfold/table/measures/measures.h"

namespace rankfold {

// Of a key's accumulators. It is npos if that release had no such measures, or encoded them as today.
// `outputs` is MeasureLayout::output_bytes().
std::size_t size_of_old_totals(std::string_view outputs);

// Today's encoding of those accumulators. Throws Error if a sum had overflowed.
std::string migrate_old_totals(std::string_view outputs, Totals old);

}  // namespace rankfold
