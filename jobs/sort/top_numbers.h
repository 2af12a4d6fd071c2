// sort --top where the first key is a number. Most rows lose on that number alone, so their keys and cells
// are never encoded.
#pragma once

#include <cstdint>
#include <vector>

#include "rankfold/api/table.h"

namespace rankfold {

// Whether top_by_number() suits a key whose columns are read in these forms. If so, the first form is made
// the one that it needs.
bool prepare_top_by_number(const RowKey& key, std::vector<CellForm>& forms);

// The first `count` rows of each group. A row's keys are those of `key`, and then those of `group`, which may
// have none.
RowFeed top_by_number(const WholeTable& table, const RowKey& key, const RowKey& group, std::uint64_t count);

}  // namespace rankfold
