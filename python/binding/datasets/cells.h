// Python values as the cells of a table.
#pragma once

#include <optional>
#include <vector>

#include "binding/datasets/calls.h"
#include "rankfold/base/cell_type.h"

namespace rankfold {
class RowWriter;
}

namespace rankfold::python {

// A value as a cell has it: a NumPy number is Python's, and one that is missing has no type.
class CellValue {
 public:
  explicit CellValue(PyObject* value);

  const std::optional<CellType>& type() const { return type_; }
  // Whether it is an integer that a double would round.
  bool is_long_integer() const;
  // Whether a column of that type can take it.
  bool fits(CellType column) const;
  void write(RowWriter& row, CellType column) const;

 private:
  py::object value_;
  std::optional<CellType> type_;
};

// Divides records into cells.
class RecordCells {
 public:
  // Without names, a record may have any number of cells.
  explicit RecordCells(const std::vector<std::string>& names);

  // The result lasts until the next call.
  const std::vector<CellValue>& operator()(PyObject* record);

 private:
  void add_flattened(PyObject* value, int depth);

  std::vector<py::object> names_;
  std::vector<CellValue> cells_;
};

}  // namespace rankfold::python
