// The script's own code, as opposed to what is installed. Like the system's libraries in a C++ program, that
// is left out of a checkpoint's identity.
#pragma once

#include <pybind11/pybind11.h>

#include <cstdint>

namespace rankfold::python {

namespace py = pybind11;

// Of the module that has these variables.
bool is_own_module(const py::dict& variables);

// Of the script's file and of all its own modules that it can import. A resumed run does not call the
// functions of saved stages, so what those import is found from the text.
std::uint64_t digest_of_own_files();

}  // namespace rankfold::python
