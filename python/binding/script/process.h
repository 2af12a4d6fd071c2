// MPI in a process that is not rankfold's own: who starts it, and what the process's children inherit.
#pragma once

#include <optional>

#include "rankfold/cli/mpi_session.h"

namespace rankfold::python {

// Set in os.environ alone, so it reaches just the children that get the launcher's variables too.
inline constexpr const char* kIsChildOfRank = "RANKFOLD_PARENT_IS_RANK";

bool has_mpi_started();
bool has_mpi_ended();

// Starts MPI in `session`, unless it has been started. The environment is left as it was, since what MPI
// puts there would misdirect a child that is an MPI program of its own.
void start_mpi(std::optional<MpiSession>& session);

// Takes from the environment what makes this process a rank.
void forget_launcher();

}  // namespace rankfold::python
