// The rows in which a page shows ranks. There are a few dozen at most, however many ranks there are.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "rankfold/runtime/report/report.h"

namespace rankfold {

struct RankGroup {
  std::string name;
  std::vector<std::size_t> ranks;
};

struct RankGroups {
  std::vector<RankGroup> rows;
  std::string note;  // Says how the ranks are grouped. Empty if each has a row.
};

// Few ranks have a row each. Many are grouped by host, or else by `work`, which is each rank's seconds of it.
// The ranks `apart` then come first, in rows of their own.
RankGroups group_ranks(const Report& report, const std::vector<double>& work, std::vector<std::size_t> apart);

}  // namespace rankfold
