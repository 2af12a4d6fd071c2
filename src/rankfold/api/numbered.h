// The numbers of records and rows, and passing on some of them by number. docs/api.md is the reference.
#pragma once

#include "rankfold/dataset/numbered.h"      // IWYU pragma: export
#include "rankfold/dataset/quiet_join.h"    // IWYU pragma: export
#include "rankfold/table/numbered_table.h"  // IWYU pragma: export
