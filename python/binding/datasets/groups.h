// rf.Values: the values of one key, which stream past once.
#pragma once

#include <cstddef>

#include "binding/datasets/calls.h"

namespace rankfold {
class SortedCursor;
struct Context;
}  // namespace rankfold

namespace rankfold::python {

class Receiver;

// Gives `next` a pair of a key and its Values for each key of `cursor`. Its records are stored pairs.
void pass_groups(Context& context, SortedCursor& cursor, bool has_positions, Receiver& next);

bool is_group(PyObject* value);
// Of a group that is in use, which this uses up.
std::size_t unread_bytes_of_group(PyObject* group);

void bind_groups(py::module_& module);

}  // namespace rankfold::python
