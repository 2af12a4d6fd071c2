// One --let, --where or --filter, parsed. It knows nothing yet of a table's columns.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rankfold/table/expression/syntax/condition.h"
#include "rankfold/table/expression/syntax/syntax.h"
#include "rankfold/table/selection.h"

namespace rankfold::expression {

struct Step {
  // `times` reads the value of a --where. Throws UsageError.
  Step(const RowStep& given, const TimeReader& times);

  bool is_let() const { return !name.empty(); }

  Source source;
  std::string name;                    // Of the column that a --let gives.
  Syntax syntax;                       // For a --where, only its column.
  std::optional<Condition> condition;  // For a --where.
  std::optional<Syntax> exemption;     // Rows for which this is true pass the test in any case.
};

// The columns of the table itself that the steps name, each once, and then those among `columns`.
std::vector<std::string> columns_read(std::span<const Step> steps, std::span<const std::string> columns = {});

// A bound on the memory that a Program takes for these steps.
std::size_t bytes_for(std::span<const Step> steps);

}  // namespace rankfold::expression
