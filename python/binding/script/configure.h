// rankfold.configure(): the settings and the ranks of a script's later actions.
#pragma once

#include <pybind11/pybind11.h>

namespace rankfold::python {

void bind_configure(pybind11::module_& module);

}  // namespace rankfold::python
