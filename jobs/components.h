// Finds the connected components of a graph, the largest first. The result's columns are page and component.
#pragma once

#include <string>
#include <vector>

#include "rankfold/api/graph.h"
#include "rankfold/api/table.h"

namespace rankfold {

// Each row is a link. A table of all the columns of files is read as the command reads those files.
Table components(const Table& links, const ComponentsOptions& options = {});
// As the command does it, so the inputs may also be a folder of pages.
Table components(Job& job, const std::vector<std::string>& inputs, const TableOptions& reading,
                 const ComponentsOptions& options);

}  // namespace rankfold
