// The node that makes the cells of computed numbers.
#pragma once

#include "rankfold/table/expression/values/conversions.h"

namespace rankfold::expression {

// The cells lie in memory of the node's own.
Node* number_cells(Nodes& nodes, Node* from, Digits digits);

}  // namespace rankfold::expression
