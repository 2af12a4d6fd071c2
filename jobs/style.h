// Finds each file's nearest neighbour in style: Burrows' Delta over the most frequent words.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct StyleOptions {
  std::uint64_t most_frequent = 100;
  std::string only_words{};
  bool pairs = false;

  void declare(Arguments& add);
};

Table style(Job& job, const std::vector<std::string>& inputs, const StyleOptions& options);

}  // namespace rankfold
