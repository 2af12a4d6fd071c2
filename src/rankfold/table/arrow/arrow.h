// Tables to and from Arrow's C interface, with no Arrow library. docs/python-arrow.md has the types.
//
// All functions here are collective.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "rankfold/table/arrow/arrays.h"
#include "rankfold/table/arrow/imported.h"
#include "rankfold/table/table.h"

namespace rankfold::arrow {

// The whole table, on every rank. It is refused if it does not fit in the budget.
std::shared_ptr<const Batches> collect(const Table& table);

// What each rank has of a table.
enum class Share : std::uint8_t {
  kWhole,  // All ranks have the same rows, which count once. That is checked.
  kPart,   // The table has the rows of rank 0, then those of rank 1, and so on.
};

Table to_table(Job& job, std::shared_ptr<const Imported> data, Share share);

using BatchFunction = std::function<Imported(std::shared_ptr<const Batches> batch)>;

// The rows that `f` makes of each batch, in order. Only its results tell their columns, so it runs now, and
// they are kept in memory or on scratch. If the table has no rows, the root calls it once with an empty
// batch, to learn the columns alone.
Table map_batches(const Table& table, const BatchFunction& f);

}  // namespace rankfold::arrow
