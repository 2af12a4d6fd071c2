// Saves a Bloom filter of a column's values, or one for each value of another column.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct BloomOptions {
  std::string key{};
  std::string by{};
  double error = 0.02;
  std::optional<std::uint64_t> capacity{};
  std::string save{};

  void declare(Arguments& add);
};

// Saves the filters now, and gives a row about each.
Table bloom(const Table& table, const BloomOptions& options);

}  // namespace rankfold
