// The files beside a graph that give values to some of its vertices: --personalize and --start.
#pragma once

#include <span>

#include "rankfold/graph/build/partition.h"
#include "rankfold/graph/build/vertex_names.h"
#include "rankfold/runtime/context.h"

namespace rankfold {

// Both are collective. `vector` is for this rank's vertices, and the whole of it will sum to 1.

// An id and perhaps a weight a line. Every id must be a vertex.
void read_teleport(Context& context, const Inputs& file, VertexNames& names, const Partition& partition,
                   std::span<double> vector);
// A table of page and rank. Vertices that are gone are passed over, and new ones start at the mean.
void read_start(Context& context, const Inputs& file, VertexNames& names, const Partition& partition,
                std::span<double> vector);

}  // namespace rankfold
