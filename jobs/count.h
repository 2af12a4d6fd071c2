// Counts the rows of each key, with sums, minima, maxima and means, most frequent first.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct CountOptions {
  std::vector<std::string> key{};
  std::vector<std::string> sum{}, min{}, max{}, mean{};
  std::optional<std::uint64_t> top{};
  std::uint64_t min_count = 0;

  void declare(Arguments& add);
};

Table count(const Table& table, const CountOptions& options);

}  // namespace rankfold
