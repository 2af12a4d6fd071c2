// The files beside a graph that name some of its vertices. The functions that read them are collective.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/runtime/context.h"
#include "rankfold/table/reading/list_file.h"
#include "rankfold/table/row.h"

namespace rankfold {

// The names that a column of ids may have.
std::vector<std::string> vertex_headings();

void for_each_listed_row(Context& context, const Inputs& file, const ListTable& table,
                         const std::function<void(const Row&)>& use);
// The lines that are neither blank nor comments. "#tag" may be an id.
void for_each_listed_line(Context& context, const Inputs& file,
                          const std::function<void(std::string_view trimmed, std::string_view whole)>& use);

// For --vertices: an id a line, or a column of them.
void read_vertices(Context& context, const Inputs& file, const std::function<void(std::string_view)>& add);

}  // namespace rankfold
