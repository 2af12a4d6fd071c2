// Keys are text in every job, but Parquet output gives them the types that they had in the input.
#pragma once

#include <string>
#include <vector>

#include "rankfold/table/table.h"

namespace rankfold {

// As to_table(), for a result whose first columns are the columns `keys` of `input`.
Table keyed_result(const Table& input, const std::vector<std::string>& keys, RowFeed feed);

}  // namespace rankfold
