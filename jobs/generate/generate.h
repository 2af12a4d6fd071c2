// The options that the generate commands share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/cli/arguments.h"

namespace rankfold {

struct SyntheticRows {
  static constexpr double kMost = 1e15;

  std::uint64_t rows = 0;
  std::uint64_t seed = 1;

  void declare(Arguments& add) {
    add.option("--rows", rows, "How many rows to write").required();
    add.option("--seed", seed, "The same seed gives the same bytes");
  }
};

struct SyntheticTable : SyntheticRows {
  bool no_header = false;

  void declare(Arguments& add) {
    SyntheticRows::declare(add);
    add.flag("--no-header", no_header, "Write plain lines with tabs, and no header");
  }

  std::vector<std::string> header(const std::vector<std::string>& columns) const {
    return no_header ? std::vector<std::string>() : columns;
  }
};

}  // namespace rankfold
