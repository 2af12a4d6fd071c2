// The classes that the encoding knows besides the built-in ones.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "binding/datasets/calls.h"

namespace rankfold::python {

struct ClassInfo {
  enum class Kind : std::uint8_t { kOther, kNamedTuple, kNumpyNumber };

  Kind kind = Kind::kOther;
  // What another rank finds the class by. For a named tuple, it is a hash of its names and then any module
  // that has to be imported. For a NumPy number, it is the character of its dtype.
  std::string name{};
};

// The result lasts until Python code runs again.
const ClassInfo& class_info(PyObject* value);
py::object named_tuple_class(std::string_view name);
py::handle numpy_class(char code);
// A script may define a class again between two actions.
void forget_classes();

// The bool, int or float that a NumPy number equals.
py::object plain_number(PyObject* numpy_number);

// rf.Descending.
struct DescendingValue {
  py::object value;
};
bool is_descending(PyObject* value);
void bind_descending(py::module_& module);

}  // namespace rankfold::python
