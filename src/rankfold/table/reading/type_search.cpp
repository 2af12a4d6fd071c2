#include "rankfold/table/reading/type_search.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "rankfold/comm/world.h"
#include "rankfold/table/formats/format.h"
#include "rankfold/text/json_string.h"

namespace rankfold {
namespace {

// The first that all cells have is taken. No cell has all, so a column that has ruled out none has no values.
constexpr std::array kCandidates = {CellType::kInteger, CellType::kDecimal, CellType::kBoolean,
                                    CellType::kDate, CellType::kTime};

template <class Integer>
bool fits(std::string_view digits) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return error == std::errc() && end == digits.data() + digits.size();
}

bool is_exact_decimal(std::string_view cell, NumberStyle style) {
  std::string with_point(cell);
  std::ranges::replace(with_point, style.mark, '.');
  Decimal number;
  return is_json_number(with_point) && read_number(cell, style, number) == NumberStatus::kNumber &&
         number == plain_number(with_point);
}

bool has_type(CellType type, std::string_view cell, const ValueReader& values) {
  switch (type) {
    case CellType::kInteger:
      return (fits<std::int64_t>(cell) || fits<std::uint64_t>(cell)) && is_json_number(cell) && cell != "-0";
    case CellType::kDecimal:
      return is_exact_decimal(cell, values.numbers);
    case CellType::kBoolean:
      return cell == "true" || cell == "false";
    default: {
      if (type == CellType::kTime && values.times->are_utc(&cell, 0, 1)) return true;
      const std::optional<Instant> time = values.times->read(cell);
      return time && time->to_string() == std::string(cell) + (type == CellType::kDate ? "T00:00:00Z" : "");
    }
  }
}

}  // namespace

ColumnOrigin origin_of(const TableLayout& layout, std::size_t field, const TableOptions& options) {
  if (format_of(layout.format).fidelity != Fidelity::kText) return {.type = layout.type_of(field)};
  ColumnOrigin origin{.has_usual_marks = options.na.empty()};
  if (field < layout.numbers.size()) origin.numbers = layout.numbers[field];
  if (options.decimal_mark) origin.numbers = {.mark = *options.decimal_mark, .stated = true};
  return origin;
}

void TypeSearch::add(const Rows& rows) {
  constexpr std::uint64_t kAll = (std::uint64_t{1} << kCandidates.size()) - 1;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    const ValueReader& values = rows.shape->values[column];
    std::uint64_t& ruled_out = ruled_out_[column];
    for (std::size_t row = 0; row < rows.size && ruled_out != kAll; ++row) {
      const std::string_view cell = rows[row][column];
      if (values.is_missing(cell)) continue;
      for (std::size_t i = 0; i < kCandidates.size(); ++i) {
        if ((ruled_out >> i & 1) == 0 && !has_type(kCandidates.at(i), cell, values))
          ruled_out |= std::uint64_t{1} << i;
      }
    }
  }
}

Schema TypeSearch::finish(World& world) {
  world.all_reduce(ruled_out_, World::Op::kOr);
  Schema typed;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    const auto first = static_cast<std::size_t>(std::countr_one(ruled_out_[column]));
    if (ruled_out_[column] != 0 && first < kCandidates.size())
      typed.push_back({columns_[column], kCandidates.at(first)});
  }
  return typed;
}

}  // namespace rankfold
