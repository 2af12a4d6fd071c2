// Gives a node's values in the form that an operation needs. Each conversion of a node is made once, so a
// column is parsed once. Each throws Mistake if the type does not allow it, or if a constant fails it.
#pragma once

#include "rankfold/table/cell.h"
#include "rankfold/table/expression/values/node.h"
#include "rankfold/table/reading/json_numbers.h"

namespace rankfold::expression {

// Its cells are read as whatever an operation needs.
inline bool is_untyped(const Node* node) {
  return node->type == CellType::kText || node->type == CellType::kNested;
}
inline bool is_number(const Node* node) { return holds_numbers(node->type); }
inline bool is_time(const Node* node) { return holds_times(node->type); }

// Whether its text may have a decimal point in some rows and a comma in others, so that numbers must be read
// from as_numerals().
inline bool has_mixed_marks(const Node* node) {
  return node->has_point != nullptr || mixes_marks(node->type, node->spelling.numbers);
}

// An integer, a decimal or a double. Text is read as a decimal.
Node* as_number(Nodes& nodes, Node* node);
Node* as_double(Nodes& nodes, Node* node);
// A whole number that Values::at<std::int64_t>() gives. One that no text is as long as is cut to ±2^40.
Node* as_count(Nodes& nodes, Node* node);
Node* as_truth(Nodes& nodes, Node* node);
Node* as_time(Nodes& nodes, Node* node);
Node* as_text(Nodes& nodes, Node* node);
// Likewise, but a missing cell is empty, and not null.
Node* as_written(Nodes& nodes, Node* node);
// As as_text(), for finding words in: an array or object is its values, without keys or escapes.
Node* as_prose(Nodes& nodes, Node* node);
// As as_text(), for reading numbers from: a JSON number, or text that is made of one, takes the decimal
// mark of its column's strings.
Node* as_numerals(Nodes& nodes, Node* node);
// In the form that its own type has.
Node* as_value(Nodes& nodes, Node* node);

// Returns `text`, and has it read as numbers and times as `from` is.
Node* spelled_as(Node* text, const Node* from);

// Gives nodes that stand for one another the one type that fits all.
Operands unified(Nodes& nodes, Operands operands);

// Whether decimals that are equal must be the same bytes, whatever rows share their batch.
enum class Digits : std::uint8_t { kShortest, kAny };
// Cells of `type`. The state of a missing one may be kNull.
Node* as_cells(Nodes& nodes, Node* node, CellType type, Digits digits = Digits::kShortest);

}  // namespace rankfold::expression
