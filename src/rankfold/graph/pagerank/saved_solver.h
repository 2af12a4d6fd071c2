// The solver's whole state in a checkpoint, so that a resumed job takes the very same steps.
#pragma once

#include "rankfold/graph/pagerank/solver.h"
#include "rankfold/runtime/checkpoint/checkpoint_file.h"

namespace rankfold {

// Collective.
void save_solver(CheckpointWriter& writer, const Partition& partition, Solver& solver);
void load_solver(const Hdf5File& file, const Partition& partition, Solver& solver);

}  // namespace rankfold
