// Synthetic tables in the shapes of TPC-H's lineitem, orders and customer. Each row is a function of the
// seed, the sizes and its number.
#pragma once

#include <cstdint>

#include "rankfold/api/table.h"

namespace rankfold::synthetic {

// Every 28 lines belong to seven orders, which have one to seven of them.
Schema lineitem_schema();
void write_lineitem(std::uint64_t seed, std::uint64_t number, RowWriter& row);

Schema orders_schema();
void write_order(std::uint64_t seed, std::uint64_t number, std::uint64_t customers, RowWriter& row);

Schema customer_schema();
void write_customer(std::uint64_t seed, std::uint64_t number, RowWriter& row);

}  // namespace rankfold::synthetic
