// A uniform sample of a table's rows, or all of them in a random order.
#pragma once

#include <cstdint>
#include <optional>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

// At most one of `fraction` and `rows` is given. With neither, `shuffle` must be, and all rows are kept.
struct SampleOptions {
  std::optional<double> fraction{};     // The chance of each row.
  std::optional<std::uint64_t> rows{};  // Exactly so many, or all.
  std::uint64_t seed = 1;
  bool shuffle = false;

  void declare(Arguments& add);
};

// The result depends on the options and on the table's rows in their order, and on nothing else.
Table sample(const Table& table, const SampleOptions& options);

}  // namespace rankfold
