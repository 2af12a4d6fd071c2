// JSON that is not one object a line: arrays of objects, and indented objects. Only the brackets from the
// start of the file tell where an object ends, so one rank reads such a file, and shares its blocks with the
// others.
#pragma once

#include <cstddef>

#include "rankfold/io/input/inputs.h"
#include "rankfold/table/options.h"

namespace rankfold {

// The filter that turns such JSON into JSON lines.
std::unique_ptr<ByteStream> json_elements(std::unique_ptr<ByteStream> text, const std::string& name);
// That filter, or null if the file is not such JSON.
TextFilter json_document_filter(const Inputs& inputs, std::size_t file, const TableOptions& options);

}  // namespace rankfold
