// What the writers of typed files need to know of a column's cells before they can choose its type.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "rankfold/io/output/tagged_cells.h"

namespace rankfold {

class RowBatch;

// Bits that say what a cell is, and what it cannot be stored as. Those of a column are the union of its
// cells'.
using CellTraits = std::uint64_t;

namespace traits {

// The low bits are the types of the cells that have values.
constexpr CellTraits of_type(CellType type) { return CellTraits{1} << static_cast<unsigned>(type); }
inline constexpr CellTraits kAnyType = 0xFFFF;
inline constexpr CellTraits kAnyNumber =
    of_type(CellType::kInteger) | of_type(CellType::kDecimal) | of_type(CellType::kDouble);
inline constexpr CellTraits kIsMissing = 1 << 16;
// A number's type must give back the value that it was given.
inline constexpr CellTraits kNotSigned = 1 << 17;
inline constexpr CellTraits kNotUnsigned = 1 << 18;
inline constexpr CellTraits kNotFloat = 1 << 19;
inline constexpr CellTraits kNotDouble = 1 << 20;
inline constexpr CellTraits kNotInteger = kNotSigned | kNotUnsigned;
// This and the higher bits are a format's own.
inline constexpr CellTraits kFirstOwn = 1 << 21;

CellTraits of_cell(const TaggedCell& cell);

}  // namespace traits

// Of an integer cell, or of a decimal one that is spelled as a 64-bit integer.
std::optional<__int128_t> whole_value(CellType type, std::string_view cell);
// Of a number or a boolean. A float keeps its digits, as it would in CSV.
double double_value(CellType type, std::string_view cell);
// As json_of(), but an infinity is spelled as Python does. NaN gives no bytes.
std::string_view json_or_infinity(CellType type, std::string_view cell, RowBatch& batch);

}  // namespace rankfold
