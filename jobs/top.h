// Lists the most frequent values of each of several columns, from one pass over the input.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/api/sketches.h"
#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct TopOptions {
  std::vector<std::string> key{};
  std::uint64_t n = 10;
  std::string weight{};
  bool approx = false;
  std::uint64_t width = CountMin::kDefaultWidth;
  std::string save{};

  void declare(Arguments& add);
};

Table top(const Table& table, const TopOptions& options);

}  // namespace rankfold
