// Runs a script's actions.
#pragma once

#include "binding/lazy.h"

namespace rankfold::python {

// Collective. Runs `body`, with the GIL held. If it throws on any rank, as when a user's function raises, the
// same Python exception is raised on all.
void run_action(const Description& action, const std::function<void(Job&)>& body);

}  // namespace rankfold::python
