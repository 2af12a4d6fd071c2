// How much memory Python values take.
#pragma once

#include <cstddef>

#include "binding/datasets/calls.h"

namespace rankfold::python {

// About the bytes of `value` and of all that it holds. It takes time in proportion to their number.
std::size_t weight_of(PyObject* value);

}  // namespace rankfold::python
