// Keyword arguments as the options of a declaration.
#pragma once

#include <pybind11/pybind11.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "binding/keywords/keywords.h"    // IWYU pragma: export
#include "rankfold/cli/shared_options.h"  // IWYU pragma: export

namespace rankfold::python {

namespace py = pybind11;

using Declare = std::function<void(Arguments&)>;

// Sets the variables that `declare` names, and may call it more than once. `function` is the caller's name,
// for messages. Throws TypeError for a wrong keyword or type, and UsageError for a wrong value.
//
// Returns the arguments as a Description has them, such as "key='user', top=3". `defaults` gets what the
// declaration says of the shared options.
std::string set_options(std::string_view function, const Declare& declare, const py::dict& keywords,
                        Settings* defaults = nullptr);

// Of a str, bytes or os.PathLike.
std::string path_of(py::handle path);
// Of one of those, or of any number but none.
std::vector<std::string> paths_of(py::handle paths);
// Of a str. `what` is the argument, as in "filter(): the expression".
std::string string_of(py::handle text, std::string_view what);

}  // namespace rankfold::python
