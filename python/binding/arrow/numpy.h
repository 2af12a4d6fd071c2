// Arrow's arrays as NumPy's and pandas's, and back, for where no Arrow library is installed. It uses only
// their Python interfaces, and so works with any version of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "binding/lazy.h"
#include "rankfold/table/arrow/arrays.h"

namespace rankfold::python {

// Of a contiguous array.
inline char* data_of_array(const py::object& array) {
  const py::tuple data = array.attr("__array_interface__")["data"];
  return static_cast<char*>(PyLong_AsVoidPtr(data[0].ptr()));
}

// It is read-only. It is masked if it holds numbers or booleans, and its table has a null in that column.
py::object to_numpy(const arrow::Batches& table, std::size_t column);
py::object to_pandas(const arrow::Batches& table);

// Both copy. `subject` begins the message of an error.
arrow::Batches from_numpy(const py::object& columns, const std::string& subject);
arrow::Batches from_pandas(const py::object& frame, const std::string& subject);

}  // namespace rankfold::python
