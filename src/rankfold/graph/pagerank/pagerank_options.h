// What a user says about a graph and its scores. docs/pagerank.md explains each.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "rankfold/graph/edge_options.h"

namespace rankfold {

class Arguments;

struct PageRankOptions {
  EdgeOptions edges{};
  bool simple = false;
  std::string vertices{};

  double damping = 0.85;
  std::string personalize{};
  std::string start{};
  double tolerance = 1e-9;
  std::uint64_t max_iterations = 1000;
  std::optional<std::uint64_t> iterations{};  // Plain power steps, in place of the tolerance.
  bool scale_to_pages = false;
  std::optional<std::uint64_t> top{};  // For a result that is a Table. Records have top() of their own.

  // How many ranks of a machine share one copy of the shares; 0 for all. It does not change the result.
  std::uint64_t ranks_per_copy = 0;

  void declare(Arguments& add);
};

}  // namespace rankfold
