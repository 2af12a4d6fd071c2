// Keeps the first row of each key, or of each group of similar texts. docs/dedup.md is the reference.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct DedupOptions {
  std::vector<std::string> key{};
  std::optional<double> near{};
  std::uint64_t ngrams = 5;
  std::string groups{};
  std::string id{};

  void declare(Arguments& add);
};

// The duplicates are sought, and `groups` is written, when the rows are first needed.
Table dedup(const Table& table, const DedupOptions& options);

}  // namespace rankfold
