#include "binding/parts.h"

namespace rankfold::python {

void bind_datasets(py::module_& /*module*/, TableClass& /*table*/) {}

}  // namespace rankfold::python
