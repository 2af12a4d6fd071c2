// Reads edge lists, adjacency lists, matrices and tables of links, on all ranks at once.
#pragma once

#include <functional>

#include "rankfold/graph/build/link_collector.h"
#include "rankfold/graph/edge_options.h"
#include "rankfold/io/input/block.h"

namespace rankfold {

// Collective. `progress` gets the fraction of the input that has been read.
void read_edge_lists(World& world, PagePool& pool, const Inputs& inputs, const EdgeOptions& options,
                     BadRecords& bad_records, LinkCollector& collector,
                     const std::function<void(double)>& progress);

}  // namespace rankfold
