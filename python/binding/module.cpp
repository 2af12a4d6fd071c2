// The module rankfold._engine. docs/python.md introduces it, and python/rankfold/_engine.pyi has its types.
#include "binding/parts.h"

PYBIND11_MODULE(_engine, module) {
  using namespace rankfold::python;
  module.attr("__version__") = RANKFOLD_VERSION;
  TableClass table(module, "Table", "Rows with named columns. Nothing is computed until an action needs it.");
  bind_script(module);
  bind_tables(module, table);
  bind_datasets(module, table);
  bind_arrow(module, table);
}
