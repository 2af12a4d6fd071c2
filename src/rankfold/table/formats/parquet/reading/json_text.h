// The text of a column that is marked as JSON.
#pragma once

#include <optional>
#include <string_view>

#include "rankfold/table/batch.h"

namespace rankfold::parquet::reading {

// The nested cell for `text`, or nothing if that is not one JSON value. It takes the numbers that JSONL may
// have, such as NaN and 007, since rankfold passes those on into Parquet.
std::optional<std::string_view> json_on_one_line(std::string_view text, RowBatch& room);

}  // namespace rankfold::parquet::reading
