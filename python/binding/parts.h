// The parts of the module. Each adds its functions, and its methods of Table.
#pragma once

#include "binding/lazy.h"

namespace rankfold {
class Table;
}

namespace rankfold::python {

using LazyTable = Lazy<Table>;
using TableClass = py::class_<LazyTable>;

void bind_script(py::module_& module);
void bind_tables(py::module_& module, TableClass& table);
void bind_datasets(py::module_& module, TableClass& table);
void bind_arrow(py::module_& module, TableClass& table);

}  // namespace rankfold::python
