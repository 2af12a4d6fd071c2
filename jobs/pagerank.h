// Ranks the vertices of a graph, highest first. The result's columns are page and rank.
#pragma once

#include <string>
#include <vector>

#include "rankfold/api/graph.h"
#include "rankfold/api/table.h"

namespace rankfold {

// Each row is a link. A table of all the columns of files is read as the command reads those files.
Table pagerank(const Table& links, const PageRankOptions& options = {});
// As the command does it, so the inputs may also be a folder of pages.
Table pagerank(Job& job, const std::vector<std::string>& inputs, const TableOptions& reading,
               const PageRankOptions& options);

}  // namespace rankfold
