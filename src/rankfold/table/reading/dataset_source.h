// A computed table whose text cells are still spelled as in the files that they come from.
#pragma once

#include "rankfold/table/source.h"

namespace rankfold {

// `options` say how the cells spell times and missing values.
std::shared_ptr<TableSource> dataset_source(Job& job, std::function<RowFeed(Fidelity)> make,
                                            TableOptions options);

}  // namespace rankfold
