// Python's exceptions on their way through a failing job, and the engine's errors on their way to Python.
//
// The rank keeps the exception, and fails the job with an Error that only names it. Once the ranks have
// agreed on one Error, the rank that it names sends its exception to the others.
#pragma once

#include <pybind11/pybind11.h>

#include <string>
#include <vector>

#include "rankfold/base/error.h"
#include "rankfold/comm/meeting.h"

namespace rankfold::python {

namespace py = pybind11;

// Those of one action.
class KeptExceptions {
 public:
  explicit KeptExceptions(const Meeting& ranks) : ranks_(ranks) {}

  // Returns the name, for an Error's message.
  std::string keep(const py::error_already_set& error);
  // For the exception that is being handled, of any kind.
  Error translate(const std::exception& error);

  // Collective. The exception that `error` names, with the place in its message as a note, or else None.
  py::object share(const Error& error);
  // Whether the one that share() gave was raised on this rank.
  bool is_witness() const { return is_witness_; }

 private:
  const Meeting& ranks_;
  std::vector<py::object> kept_;
  bool is_witness_ = false;
};

[[noreturn]] void raise_exception(const py::object& exception);
[[noreturn]] void raise_exit(int status);

// Adds Error and UsageError, and has the engine's errors raised as those.
void bind_errors(py::module_& module);

}  // namespace rankfold::python
