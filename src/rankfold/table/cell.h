// Typed cells. Every cell is a view of bytes, so that a text cell can stay a view of the input.
//
//   text      Its UTF-8 bytes, or kMissingText.
//   integer   An int64, or from 2^63 on a uint64 and a zero byte.
//   double    A double, or a float if its source has those, which keeps its shortest digits.
//   decimal   Its digits, as JSON spells numbers; or packed, as pack_decimal() makes it.
//   boolean   true or false.
//   date      2004-05-29.
//   time      2004-05-29T06:20:10Z, with any fraction of a second before the Z.
//   binary    Its bytes in hexadecimal, or kNoBytes.
//   nested    Its JSON text.
//
// A missing cell of any type but text has no bytes.
#pragma once

#include <cstdint>
#include <limits>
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

// A binary value of no bytes, since an empty cell is a missing one. It sorts before all digits.
inline constexpr std::string_view kNoBytes = "-";
constexpr bool is_no_bytes(CellType type, std::string_view cell) {
  return type == CellType::kBinary && cell == kNoBytes;
}

constexpr bool holds_numbers(CellType type) {
  return type == CellType::kInteger || type == CellType::kDecimal || type == CellType::kDouble;
}
constexpr bool holds_times(CellType type) { return type == CellType::kDate || type == CellType::kTime; }

inline constexpr std::size_t kLongestIntegerCell = 9;
constexpr bool fits_integer_cell(__int128_t whole) {
  return whole >= std::numeric_limits<std::int64_t>::min() &&
         whole <= std::numeric_limits<std::uint64_t>::max();
}
// `whole` fits, and `room` has kLongestIntegerCell bytes.
inline std::string_view pack_integer(__int128_t whole, char* room) {
  store(store(room, static_cast<std::uint64_t>(whole)), '\0');
  return {room,
          whole > std::numeric_limits<std::int64_t>::max() ? kLongestIntegerCell : sizeof(std::int64_t)};
}

// The values of cells that are not missing.
inline __int128_t unpack_integer(std::string_view cell) {
  return cell.size() == sizeof(std::int64_t) ? __int128_t{load<std::int64_t>(cell.data())}
                                             : __int128_t{load<std::uint64_t>(cell.data())};
}
inline double unpack_double(std::string_view cell) {
  return cell.size() == sizeof(double) ? load<double>(cell.data()) : load<float>(cell.data());
}

// A decimal that was never text: coefficient * 10^-scale, which is printed with `scale` digits after the
// point.
struct PackedDecimal {
  std::int64_t coefficient;
  std::uint8_t scale;
};
inline constexpr std::size_t kPackedDecimalSize = 10;
inline constexpr char kPackedDecimalMark = '\xC1';
inline std::string_view pack_decimal(std::int64_t coefficient, std::uint8_t scale, char* room) {
  return {room, store(store(store(room, coefficient), scale), kPackedDecimalMark)};
}
inline bool is_packed_decimal(std::string_view cell) {
  return cell.size() == kPackedDecimalSize && cell.back() == kPackedDecimalMark;
}
inline PackedDecimal unpack_decimal(std::string_view cell) {
  return {load<std::int64_t>(cell.data()), load<std::uint8_t>(cell.data() + sizeof(std::int64_t))};
}
// Both write the number with `scale` digits after its point, and return the end.
char* put_decimal(char* out, PackedDecimal number);
char* put_with_point(char* out, std::string_view digits, std::size_t scale);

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
