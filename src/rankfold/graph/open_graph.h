// Makes the GraphSource that suits a job's inputs. `vertices` names a list of more vertices, or is empty.
// All functions are collective, and read no links yet.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rankfold/graph/edge_options.h"
#include "rankfold/graph/graph_steps.h"
#include "rankfold/table/table.h"

namespace rankfold {

// Edge lists, matrices, tables of links, a folder of pages, or dumps.
std::shared_ptr<GraphSource> graph_of_files(Job& job, const std::vector<std::string>& inputs,
                                            const TableOptions& reading, const EdgeOptions& edges,
                                            const std::string& vertices, LinksKept kept = LinksKept::kAll);
// Each row is a link. A table of all the columns of files is read as graph_of_files() reads those.
std::shared_ptr<GraphSource> graph_of_table(const Table& table, const EdgeOptions& edges,
                                            const std::string& vertices, LinksKept kept = LinksKept::kAll);

// Whether `table` is files that say nothing of a graph beside their rows, so that a cache of those can stand
// for them. A matrix also has a size, and a comment may say that links go both ways.
bool has_only_rows(const Table& table);

}  // namespace rankfold
