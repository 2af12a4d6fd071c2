// Keeps some of a table's columns, in input order. Table::where() picks the rows.
#pragma once

#include <string>
#include <vector>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct SelectOptions {
  std::vector<std::string> columns{};

  void declare(Arguments& add);
};

Table select(const Table& table, const SelectOptions& options);

}  // namespace rankfold
