// What --let makes of a table's columns, worked out before any row is read.
#pragma once

#include <string>

#include "rankfold/table/reading/query.h"

namespace rankfold {

// `schema`, with the query's computed columns. A column that it lacks is taken for a key of JSON. Throws
// UsageError for a mistake in an expression.
Schema with_lets(Schema schema, const TableQuery& query);

// Likewise refuses a mistake, and throws Error if an expression names a column that the table lacks.
void check_expressions(const std::string& path, const Schema& schema, const TableQuery& query);

}  // namespace rankfold
