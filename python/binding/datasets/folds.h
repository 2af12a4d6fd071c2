// The steps that fold the values of each key.
#pragma once

#include "binding/datasets/flow.h"

namespace rankfold::python {

// It does operator.add, min and max itself.
Flow reduce_by_key(const Flow& pairs, const py::object& function);
Flow aggregate_by_key(const Flow& pairs, const py::object& initial, const py::object& add,
                      const py::object& merge);
Flow distinct(const Flow& records);
// Each different first field of the tuples, and each different record that is no tuple.
Flow distinct_keys(const Flow& records);
// At most one pair, of None and the sum of the records.
Flow total(const Flow& records);

}  // namespace rankfold::python
