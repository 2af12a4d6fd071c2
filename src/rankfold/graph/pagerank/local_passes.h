// Finds a better start for the solver, where the first pass has left a residual at few vertices.
//
// In a long chain nearly every vertex gets what it gives, and the error creeps along from its start, one link
// a pass. Passes that follow only the links of those few vertices cost next to nothing. They let the scores
// of vertices without links leak away, and scaling to a sum of 1 makes up for that.
//
// Only the speed depends on this file: the solver proves its bound from any start.
#pragma once

#include <cstdint>
#include <span>

#include "rankfold/graph/pagerank/link_matrix.h"

namespace rankfold {

struct LocalPasses {
  double damping;
  double teleported;  // The part of each vertex's residual that came from vertices without links.
  double tolerance;
  std::uint64_t most_passes;

  // Collective. If it returns true, `residual` is the new start vector, and `estimate` is spoilt.
  // Otherwise nothing has changed.
  bool run(LinkMatrix& matrix, std::span<double> estimate, std::span<double> residual) const;
};

}  // namespace rankfold
