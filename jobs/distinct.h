// Counts the different values of a column, or the different lines, in all or for each value of another.
#pragma once

#include <cstdint>
#include <string>

#include "rankfold/api/sketches.h"
#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct DistinctOptions {
  std::string key{};
  std::string by{};
  bool approx = false;
  std::uint64_t bits = HyperLogLog::kDefaultBits;
  std::string save{};

  void declare(Arguments& add);
};

Table distinct(const Table& table, const DistinctOptions& options);

}  // namespace rankfold
