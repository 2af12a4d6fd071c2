// Keeps the commands of one action from replacing each other's files.
#pragma once

#include "binding/lazy.h"

namespace rankfold::python {

// Throws UsageError if two of them name the same. Those behind a cache have run in an earlier action.
void refuse_shared_side_files(const Description& action);

}  // namespace rankfold::python
