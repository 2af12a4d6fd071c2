// Carries reading options through a chain of commands.
#pragma once

#include <span>

#include "rankfold/table/table.h"

namespace rankfold {

// `result` has text cells of `inputs`. Returns it as a table that reads them by the same --time-format, and
// that takes NA for text if --na has said so. If two inputs have different formats, it has neither.
Table spelled_like(std::span<const Table> inputs, const Table& result);
inline Table spelled_like(const Table& input, const Table& result) {
  return spelled_like({&input, 1}, result);
}

}  // namespace rankfold
