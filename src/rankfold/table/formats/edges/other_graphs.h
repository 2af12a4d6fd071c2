// Graph formats that rankfold does not read, and whose lines would pass for links.
#pragma once

#include <cstddef>

#include "rankfold/table/formats/layout.h"

namespace rankfold {

// Throws an Error that names the format, if the text from head.text[start] on has one of them.
void refuse_other_graphs(const TableHead& head, std::size_t start, const TableOptions& options);

}  // namespace rankfold
