// The short way to the components of a graph whose forests are small. As the small side of a join is
// broadcast, each rank sends its forest to all others. Every rank then knows each page's row, and keeps its
// share of the rows.
#pragma once

#include <memory>

#include "rankfold/graph/components/dense_forest.h"
#include "rankfold/runtime/plan.h"

namespace rankfold {

// Collective. Whether all forests fit on each rank, and are in proportion to the links that a rank has read.
bool can_share_forest(Context& context, DenseForest& forest);

// Collective. Returns a step that gives out each PageInComponent, in order.
std::shared_ptr<Step> share_forest(Plan& plan, DisjointSets sets);

}  // namespace rankfold
