// Counts the rows of each key, with exact statistics of their columns, most frequent first.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct CountOptions {
  std::vector<std::string> key{};  // Without any, all rows are one group.
  std::vector<std::string> sum{}, min{}, max{}, mean{};
  std::optional<std::uint64_t> top{};
  std::uint64_t min_count = 0;
  std::vector<std::string> median{};
  std::vector<std::string> quantile{};  // Each is COLUMN:FRACTION.
  std::vector<std::string> sd{};
  std::vector<std::string> corr{};  // Each is COLUMN:COLUMN.
  std::vector<std::string> distinct{};

  void declare(Arguments& add);
};

Table count(const Table& table, const CountOptions& options);

}  // namespace rankfold
