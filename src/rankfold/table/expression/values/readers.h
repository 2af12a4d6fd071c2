// The nodes that parse cells. conversions.h makes each of them once.
#pragma once

#include "rankfold/table/expression/values/node.h"

namespace rankfold::expression {

// Reads text, or the cells of integers or decimals. A failure costs nothing until it is explained.
Node* number_reader(Nodes& nodes, Node* from);
// Whether `reader` is what as_number() makes of this text.
bool reads_numbers_of(const Node& reader, const Node& text);

// Reads text, or the cells of dates or times.
Node* instant_reader(Nodes& nodes, Node* from);

}  // namespace rankfold::expression
