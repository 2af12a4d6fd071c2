// The text of nested cells.
#pragma once

#include <optional>
#include <string_view>

#include "rankfold/base/cell_type.h"
#include "rankfold/table/batch.h"

namespace rankfold::parquet::reading {

// The nested cell for `text`, or nothing if that is not one JSON value. It takes the numbers that JSONL may
// have, such as NaN and 007, since rankfold passes those on into Parquet.
std::optional<std::string_view> json_on_one_line(std::string_view text, RowBatch& room);

// How a typed cell is spelled inside a list or an object. NaN and the infinities are as Python writes them.
std::string_view json_item(CellType type, std::string_view cell, RowBatch& room);

}  // namespace rankfold::parquet::reading
