// A dataset of Python values as a table.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "binding/datasets/flow.h"
#include "rankfold/table/table.h"

namespace rankfold::python {

// The argument `columns`: names, or a dict of names and types. None stands for plain lines.
class NamedColumns {
 public:
  explicit NamedColumns(const py::object& columns);

  // For a Description.
  std::string text() const;
  // If the table's reader needs types that were not given, the records are cached and looked through first.
  Table table_of(const Flow& records) const;

 private:
  std::vector<std::string> names_;
  std::optional<Schema> schema_;
};

}  // namespace rankfold::python
