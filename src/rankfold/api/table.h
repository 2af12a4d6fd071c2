// Tables: CSV, TSV, JSONL, access logs, edge lists, HDF5 and Parquet, as datasets of rows. docs/tables.md is
// the reference.
#pragma once

#include "rankfold/table/keys/keyed_cells.h"      // IWYU pragma: export
#include "rankfold/table/keys/table_keys.h"       // IWYU pragma: export
#include "rankfold/table/table.h"                 // IWYU pragma: export
#include "rankfold/table/writing/keyed_result.h"  // IWYU pragma: export
#include "rankfold/table/writing/preview.h"       // IWYU pragma: export
