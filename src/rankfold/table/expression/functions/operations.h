// The operations that more than one family of functions builds on. Each may throw Mistake.
#pragma once

#include "rankfold/table/expression/syntax/condition.h"
#include "rankfold/table/expression/values/node.h"

namespace rankfold::expression {

// `accepted` is a set of Orders.
Node* compare(Nodes& nodes, Node* left, unsigned accepted, Node* right);
// The test that a --where makes of its column.
Node* short_test(Nodes& nodes, const Condition& condition, Node* column);

Node* all_of(Nodes& nodes, const Operands& tests);
Node* any_of(Nodes& nodes, const Operands& tests);
Node* negation(Nodes& nodes, Node* test);
// The tests that must all be true for this one to be: its operands if it is an "and", and otherwise none.
Operands conjuncts_of(const Node& test);

// Returns `text`, which is pieced together from `parts`, and has it read as numbers as they are. A literal
// that brings a mark of its own, as in replace(a, ',', '.'), ends that.
Node* with_marks_of(Nodes& nodes, Node* text, const Operands& parts);
// How all of these that are no literals spell numbers, if there are any and they have one decimal mark.
std::optional<NumberStyle> common_style(const Operands& texts);

// Whether `pattern` matches anywhere in `text`, which is taken as it is.
Node* search(Nodes& nodes, Node* text, const std::string& pattern);

Node* part_of_time(Nodes& nodes, Node* time, TimePart part);
// A date plus a number of days, or a date less another or a number of days.
Node* add_days(Nodes& nodes, Node* date, Node* days);
Node* subtract_from_date(Nodes& nodes, Node* date, Node* other);

// The JSON object `record`, with a member for each name. One that it has already gets the new value.
Node* with_members(Nodes& nodes, Node* record, const std::vector<std::pair<std::string, Node*>>& members);

}  // namespace rankfold::expression
