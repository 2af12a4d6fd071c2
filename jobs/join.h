// Joins two tables on equal keys.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct JoinOptions {
  enum class How : std::uint8_t { kInner, kLeft, kSemi, kAnti, kOuter };
  // Rows that tie are in input order.
  enum class Order : std::uint8_t { kKey, kLeft };

  std::vector<std::string> on{};
  How how = How::kInner;
  std::vector<std::string> columns{};
  Order order = Order::kKey;

  void declare(Arguments& add);
};

Table join(const Table& left, const Table& right, const JoinOptions& options);

}  // namespace rankfold
