// Lists of words, ids or keys. A list has an entry a line, or is a column of a table, such as a job's output.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rankfold/io/input/inputs.h"
#include "rankfold/table/options.h"

namespace rankfold {

struct ListTable {
  TableOptions options;
  std::vector<std::string> columns;  // The entries', and then the weights' if there are any.
};

// How to read the list as a table; nothing if it is plain lines. The entries are under the first of
// `headings` that the table has, and likewise the weights. A table that has none of them has no header.
std::optional<ListTable> list_as_table(const Inputs& list, const std::vector<std::string>& headings,
                                       const std::vector<std::string>& weight_headings = {});

}  // namespace rankfold
