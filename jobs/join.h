// Joins two tables on equal keys. The result is in key order, then in input order.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct JoinOptions {
  enum class How : std::uint8_t { kInner, kLeft, kSemi, kAnti, kOuter };

  std::vector<std::string> on{};
  How how = How::kInner;
  std::vector<std::string> columns{};

  void declare(Arguments& add);
};

Table join(const Table& left, const Table& right, const JoinOptions& options);

}  // namespace rankfold
