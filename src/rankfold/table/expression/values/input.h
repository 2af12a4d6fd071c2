// The node that gives a column of the table.
#pragma once

#include <functional>

#include "rankfold/table/expression/values/node.h"

namespace rankfold::expression {

// It holds cells of the column's type. Or, as texts, it holds the cells as the file writes them, whatever
// --types says; a missing one is then empty, and not null.
class Input final : public Node {
 public:
  // In place of a field, for the text of the whole row.
  static constexpr std::size_t kRecord = ~std::size_t{0};

  Input(std::size_t of_field, CellType result, Holds held) : Node(result, held, {}), field(of_field) {}

  void explain(Frame& frame, std::size_t row) override;
  Range range(Forecast& forecast) override;

  const std::size_t field;
  Input* written = nullptr;   // The one that holds the same column as texts, which may be this one.
  bool is_stated = false;     // Its type is from --types.
  bool spells_times = false;  // As in Column.
  bool has_bounds = true;     // The file's bounds for the column hold for these values.

  // The scanner sets these if the node is used. `convert` applies --na and --types, and may be empty.
  std::size_t slot = 0;
  std::function<void(std::string_view& cell)> convert;

 private:
  void compute(Frame& frame, RowSet rows) override;
};

inline Input* as_input(Node* node) { return dynamic_cast<Input*>(node); }

}  // namespace rankfold::expression
