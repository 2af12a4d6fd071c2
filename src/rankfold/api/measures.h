// The count, and exact sums, means, minima and maxima, for each key of a table. docs/tables.md is the
// reference.
#pragma once

#include "rankfold/api/table.h"
#include "rankfold/table/measures/measures.h"  // IWYU pragma: export
