// The types of a table's columns.
#pragma once

#include <cstdint>

namespace rankfold {

// table/cell.h says how each is held. Checkpoints depend on that, and on these numbers.
enum class CellType : std::uint8_t {
  kText,
  kInteger,
  kDecimal,
  kDouble,
  kBoolean,
  kDate,
  kTime,
  kBinary,
  kNested,  // Any JSON value. A column of JSONL has this type, since its values need not agree.
};

}  // namespace rankfold
