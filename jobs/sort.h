// Sorts a table's rows. Rows with equal keys stay in input order.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct SortOptions {
  std::vector<std::string> key{};
  std::vector<std::string> columns{};
  std::optional<std::uint64_t> top{};
  std::vector<std::string> by{};

  void declare(Arguments& add);
};

Table sort(const Table& table, const SortOptions& options);

}  // namespace rankfold
