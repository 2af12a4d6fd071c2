// The cell of a binary value that has no bytes.
#pragma once

#include <string_view>

#include "rankfold/base/cell_type.h"

namespace rankfold {

// An empty cell would be a missing one. This sorts before all digits, and is the same among tagged cells.
inline constexpr std::string_view kNoBytes = "-";

constexpr bool is_no_bytes(CellType type, std::string_view cell) {
  return type == CellType::kBinary && cell == kNoBytes;
}

}  // namespace rankfold
