#include "rankfold/table/reading/type_search.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "rankfold/comm/world.h"
#include "rankfold/table/formats/format.h"
#include "rankfold/table/reading/json_numbers.h"
#include "rankfold/text/json_string.h"
#include "rankfold/text/times/plain_times.h"

namespace rankfold {
namespace {

// The first that all cells have is taken.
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

bool has_time_type(CellType type, std::string_view cell, const TimeReader& times) {
  if (type == CellType::kDate
          ? !has_date_form(cell)
          : !is_written_time(cell) || (cell.size() > kUtcForm.size() && cell.ends_with("0Z")))
    return false;
  // A reader that has a pattern may take the cell for another time.
  return !times.has_pattern() || times.read(cell) == plain_times().read(cell);
}

bool has_type(CellType type, std::string_view cell, const ValueReader& values) {
  switch (type) {
    case CellType::kInteger:
      return (fits<std::int64_t>(cell) || fits<std::uint64_t>(cell)) && is_json_number(cell) && cell != "-0";
    case CellType::kDecimal:
      return is_exact_decimal(cell, values.numbers);
    case CellType::kBoolean:
      return cell == "true" || cell == "false";
    default:
      return has_time_type(type, cell, *values.times);
  }
}

}  // namespace

void TypeCandidates::add(std::string_view cell, const ValueReader& values) {
  if (has(CellType::kDecimal) && reads_short_numbers(values.numbers)) {
    if (const WrittenNumber number = read_written_number(cell)) return add(number);
  }
  std::uint64_t kept = 0;
  for (const CellType type : kCandidates) {
    if (has(type) && has_type(type, cell, values)) kept |= bit(type);
  }
  ruled_out = ~kept;
}

std::optional<CellType> TypeCandidates::best() const {
  const auto* const found = std::ranges::find_if(kCandidates, [&](CellType type) { return has(type); });
  return ruled_out != 0 && found != kCandidates.end() ? std::optional(*found) : std::nullopt;
}

ColumnOrigin origin_of(const TableLayout& layout, std::size_t field, const TableOptions& options) {
  if (format_of(layout.format).fidelity != Fidelity::kText) {
    ColumnOrigin typed{.type = layout.type_of(field), .has_empty_texts = true};
    if (options.decimal_mark == ',' && typed.type == CellType::kText)
      typed.numbers = {.mark = ',', .stated = true};
    if (options.decimal_mark == ',' && typed.type == CellType::kNested) typed.numbers = kMixedMarks;
    return typed;
  }
  ColumnOrigin origin{.has_usual_marks = options.na.empty(), .is_line = layout.format == TableFormat::kText};
  if (field < layout.numbers.size()) origin.numbers = layout.numbers[field];
  if (options.decimal_mark) origin.numbers = {.mark = *options.decimal_mark, .stated = true};
  return origin;
}

void TypeSearch::add(const Rows& rows) {
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    const ValueReader& values = rows.shape->values[column];
    TypeCandidates candidates{ruled_out_[column]};
    for (std::size_t row = 0; row < rows.size && !candidates.are_none(); ++row) {
      const std::string_view cell = rows[row][column];
      if (!values.is_missing(cell)) candidates.add(cell, values);
    }
    ruled_out_[column] = candidates.ruled_out;
  }
}

Schema TypeSearch::finish(World& world) {
  world.all_reduce(ruled_out_, World::Op::kOr);
  Schema typed;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (const std::optional<CellType> type = TypeCandidates{ruled_out_[column]}.best())
      typed.push_back({columns_[column], *type});
  }
  return typed;
}

}  // namespace rankfold
