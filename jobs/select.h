// Keeps some of a table's columns, in input order. Table::where() picks the rows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct SelectOptions {
  std::vector<std::string> columns{};
  std::optional<std::uint64_t> limit{};

  void declare(Arguments& add);
};

Table select(const Table& table, const SelectOptions& options);

}  // namespace rankfold
