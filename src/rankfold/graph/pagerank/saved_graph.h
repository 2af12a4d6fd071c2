// A numbered graph in a checkpoint, so that a resumed job need not parse its input.
#pragma once

#include "rankfold/graph/build/vertex_names.h"
#include "rankfold/graph/pagerank/link_matrix.h"
#include "rankfold/runtime/checkpoint/checkpoint_file.h"

namespace rankfold {

// Both are collective.
void save_graph(CheckpointWriter& writer, LinkMatrix& matrix, VertexNames& names);
// Fills `names`. The links are read when they are asked for.
LinkSupply load_graph(World& world, const Memory& memory, const Hdf5File& file, VertexNames& names);

}  // namespace rankfold
