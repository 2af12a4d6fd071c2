// Typed cells as Python's values, and rows as named tuples.
#pragma once

#include <pybind11/pybind11.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/schema.h"

namespace rankfold {
class Cells;
}

namespace rankfold::python {

namespace py = pybind11;

// `cell` is as table/cell.h describes it. A time is in UTC, and is cut to microseconds.
py::object to_python(CellType type, std::string_view cell);

// The type of the values that a RowMaker gives. A key is held as text, but gets back the type that it had.
CellType python_type_of(const Column& column);

// Makes named tuples of the rows of Table::whole({}, Fidelity::kTypes). The same names give the same class,
// and its tuples can be pickled. A name that is no identifier works with getattr() and _asdict().
class RowMaker {
 public:
  explicit RowMaker(Schema schema);

  py::object operator()(std::span<const std::string_view> cells) const;
  py::object operator()(const Cells& cells) const;

 private:
  Schema schema_;
  py::handle type_;  // It lasts as long as the interpreter.
};

void bind_rows(py::module_& module);

}  // namespace rankfold::python
