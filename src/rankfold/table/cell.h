// Typed cells. Every cell is a view of bytes, so that a text cell can stay a view of the input.
//
//   text      Its UTF-8 bytes, or kMissingText.
//   integer   An int64, or from 2^63 on a uint64 and a zero byte.
//   double    A double, or a float if its source has those, which keeps its shortest digits.
//   decimal   Its digits, as JSON spells numbers; or packed, as pack_decimal() makes it.
//   boolean   true or false.
//   date      2004-05-29.
//   time      2004-05-29T06:20:10Z, with any fraction of a second before the Z.
//   binary    Its bytes in hexadecimal, or kNoBytes of binary_cell.h.
//   nested    Its JSON text.
//
// A missing cell of any type but text has no bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "rankfold/base/bytes.h"
#include "rankfold/base/cell_type.h"
#include "rankfold/text/numbers.h"

namespace rankfold {

class RowBatch;
class RowWriter;
class TimeReader;

// No UTF-8 text has this byte.
inline constexpr std::string_view kMissingText = "\xC0";

constexpr std::string_view missing_cell(CellType type) { return type == CellType::kText ? kMissingText : ""; }

// A decimal that was never text: coefficient * 10^-scale, which is printed with `scale` digits after the
// point.
inline constexpr std::size_t kPackedDecimalSize = 10;
inline constexpr char kPackedDecimalMark = '\xC1';
inline std::string_view pack_decimal(std::int64_t coefficient, std::uint8_t scale, char* room) {
  return {room, store(store(store(room, coefficient), scale), kPackedDecimalMark)};
}
inline bool is_packed_decimal(std::string_view cell) {
  return cell.size() == kPackedDecimalSize && cell.back() == kPackedDecimalMark;
}

std::string_view name_of(CellType type);
std::optional<CellType> type_named(std::string_view name);

void write_cell(RowWriter& row, CellType type, std::string_view cell);

// As read_number() on the cell's text.
NumberStatus number_of(CellType type, std::string_view cell, Decimal& number);

// The results of the rest last as long as `cell` and the rows in `batch`.

// What the cell is in CSV, and as a key. It is empty if the cell is missing.
std::string_view text_of(CellType type, std::string_view cell, RowBatch& batch);
// The nested cell that has the same value.
std::string_view json_of(CellType type, std::string_view cell, RowBatch& batch);

// How a column spells its values.
struct Spelling {
  std::string_view column;
  NumberStyle numbers;
  const TimeReader& times;
};
// The cell of `type` that `text` spells. Throws BadRecord if it spells none.
std::string_view read_cell(CellType type, std::string_view text, const Spelling& spelling, RowBatch& batch);

}  // namespace rankfold
