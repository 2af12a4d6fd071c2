// For --types auto: finds the type that all cells of a text column have.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "rankfold/table/row.h"
#include "rankfold/table/schema.h"
#include "rankfold/text/short_numbers.h"

namespace rankfold {

class World;
struct TableLayout;
struct TableOptions;

ColumnOrigin origin_of(const TableLayout& layout, std::size_t field, const TableOptions& options);

// A short number that is spelled as rankfold would write it at its scale. Most numbers are such.
struct WrittenNumber {
  std::int64_t coefficient = 0;
  std::uint8_t whole_digits = 0;  // 0 if the text is not known to be such a number.
  std::uint8_t scale = 0;

  explicit operator bool() const { return whole_digits != 0; }
};

// For a text of up to kBytes, which is 8 or 16.
template <std::size_t kBytes = 16>
[[gnu::always_inline]] inline WrittenNumber read_written_number(std::string_view text) {
  if (text.size() - 1 >= kBytes) return {};
  alignas(kBytes) std::array<char, kBytes> copy{};
  if (!may_read_past(text.data(), 8)) [[unlikely]]
    text = {copy.data(), text.copy(copy.data(), kBytes)};
  ShortNumber number;
  if (!read_short_number<kBytes>(text, '.', number)) return {};
  // Leading zeros and a minus zero are found by the value, since a branch on the first byte would be
  // mispredicted.
  const std::size_t minus = text[0] == '-' ? 1 : 0;
  const std::size_t whole = text.size() - minus - number.scale - (number.scale > 0 ? 1 : 0);
  const std::int64_t least = kPowersOfTen[whole + number.scale - 1] * (whole > 1 ? 1 : 0);
  if (std::abs(number.coefficient) < std::max(least, static_cast<std::int64_t>(minus))) return {};
  return {number.coefficient, static_cast<std::uint8_t>(whole), static_cast<std::uint8_t>(number.scale)};
}

// Whether every WrittenNumber has the same value in this style.
inline bool reads_short_numbers(NumberStyle style) { return style.mark == '.' && !style.doubted; }

// The types that all cells of a text column have. A cell has a type if it is spelled as that type is written,
// and so would lose nothing by it.
struct TypeCandidates {
  static constexpr std::uint64_t bit(CellType type) {
    return std::uint64_t{1} << static_cast<unsigned>(type);
  }

  // The union of the cells'. No cell has all types, so a column that has ruled out none has no values.
  std::uint64_t ruled_out = 0;

  // Neither takes a missing cell.
  void add(std::string_view cell, const ValueReader& values);
  void add(WrittenNumber number) {
    ruled_out |= ~(bit(CellType::kDecimal) | (number.scale == 0 ? bit(CellType::kInteger) : 0));
  }

  bool are_none() const { return ruled_out == ~std::uint64_t{0}; }
  bool has(CellType type) const { return (ruled_out & bit(type)) == 0; }
  // Nothing if the column is to stay text.
  std::optional<CellType> best() const;
};

class TypeSearch {
 public:
  explicit TypeSearch(std::vector<std::string> columns)
      : columns_(std::move(columns)), ruled_out_(columns_.size()) {}

  void add(const Rows& rows);
  // Collective. Those columns that are not to stay text.
  Schema finish(World& world);

 private:
  std::vector<std::string> columns_;
  std::vector<std::uint64_t> ruled_out_;  // As in TypeCandidates.
};

}  // namespace rankfold
