// MapReduce with commands in any language, by Hadoop Streaming's contract.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct PipeOptions {
  std::string mapper{};
  std::string combiner{};
  std::string reducer{};
  std::uint64_t partitions = 64;

  void declare(Arguments& add);
};

// A table of plain lines.
Table pipe(Job& job, const std::vector<std::string>& inputs, const PipeOptions& options);

}  // namespace rankfold
