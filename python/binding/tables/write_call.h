// The action write(), of a Table or a Dataset.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "binding/parts.h"
#include "rankfold/runtime/settings.h"

namespace rankfold::python {

class WriteCall {
 public:
  WriteCall(const py::object& path, const py::dict& keywords);

  // Collective. `columns` is the argument that follows the path, if there is one.
  void run(std::shared_ptr<const Description> input, const std::string& columns,
           const std::function<Table(Job&)>& build) const;

 private:
  Settings writing_;
  std::string options_;
};

}  // namespace rankfold::python
