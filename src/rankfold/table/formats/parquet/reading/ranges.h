// A chunk's statistics as cells.
#pragma once

#include "rankfold/table/formats/parquet/reading/fields.h"
#include "rankfold/table/reading/scanner.h"

namespace rankfold::parquet {
class ChunkFacts;
}

namespace rankfold::parquet::reading {

// For a leaf outside any list. It leaves out whatever the format says not to trust.
CellRange range_of(const Leaf& leaf, const ChunkFacts& chunk, bool is_ordered_by_type, RowBatch& room);

}  // namespace rankfold::parquet::reading
