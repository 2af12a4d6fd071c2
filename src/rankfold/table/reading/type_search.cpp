#include "rankfold/table/reading/type_search.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <chrono>

#include "rankfold/comm/world.h"
#include "rankfold/table/formats/format.h"
#include "rankfold/table/reading/json_numbers.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/json_string.h"

namespace rankfold {
namespace {

// The first that all cells have is taken.
constexpr std::array kCandidates = {CellType::kInteger, CellType::kDecimal, CellType::kBoolean,
                                    CellType::kDate, CellType::kTime};

constexpr std::size_t kDateLength = 10;
constexpr std::size_t kSecondsLength = 19;  // Of a time without its fraction and its zone.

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

// The three numbers in eight bytes such as 06:20:10, or -1 for each if they are not spelled so.
std::array<int, 3> three_pairs(const char* text, char separator) {
  constexpr std::uint64_t kSeparators = 0x0000010000010000;
  const std::uint64_t digits =
      load<std::uint64_t>(text) ^ 0x3030003030003030 ^ (kSeparators * static_cast<std::uint8_t>(separator));
  if (((digits | (digits + 0x76767F76767F7676)) & 0x8080808080808080) != 0) return {-1, -1, -1};
  const std::uint64_t pairs = (digits * 10) + (digits >> 8);
  return {static_cast<std::uint8_t>(pairs), static_cast<std::uint8_t>(pairs >> 24),
          static_cast<std::uint8_t>(pairs >> 48)};
}

bool has_time_type(CellType type, std::string_view cell, const TimeReader& times) {
  if (type == CellType::kDate
          ? !written_days(cell)
          : !is_written_time(cell) || (cell.size() > kSecondsLength + 1 && cell.ends_with("0Z")))
    return false;
  // A reader that has a pattern may take the cell for another time.
  const std::string_view sample = "1970-01-01T00:00:00Z";
  return times.are_utc(&sample, 0, 1) || times.read(cell) == plain_times().read(cell);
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

std::optional<std::int64_t> written_days(std::string_view text) {
  if (text.size() != kDateLength || !is_digit(text[0]) || !is_digit(text[1])) return std::nullopt;
  const auto [year, month, day] = three_pairs(&text[2], '-');
  const auto date =
      std::chrono::year(((text[0] - '0') * 1000) + ((text[1] - '0') * 100) + year) / month / day;
  if (year < 0 || !date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

std::optional<std::int64_t> leading_seconds(std::string_view text) {
  const std::optional<std::int64_t> days = written_days(text.substr(0, kDateLength));
  const auto [hour, minute, second] = three_pairs(&text[kDateLength + 1], ':');
  if (!days || text[kDateLength] != 'T' || hour < 0 || hour > 23 || minute > 59 || second > 59)
    return std::nullopt;
  return (*days * 86400) + (hour * 3600) + (minute * 60) + second;
}

std::optional<std::int64_t> written_seconds(std::string_view text) {
  return text.size() == kSecondsLength + 1 && text.ends_with('Z') ? leading_seconds(text) : std::nullopt;
}

bool is_written_time(std::string_view text) {
  if (text.size() <= kSecondsLength || !text.ends_with('Z') || !leading_seconds(text)) return false;
  std::string_view fraction = text.substr(kSecondsLength, text.size() - kSecondsLength - 1);
  return fraction.empty() || (consume(fraction, ".") && fraction.size() - 1 < 9 &&
                              count_leading_digits(fraction) == fraction.size());
}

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
    ColumnOrigin typed{.type = layout.type_of(field)};
    if (options.decimal_mark == ',' && typed.type == CellType::kText)
      typed.numbers = {.mark = ',', .stated = true};
    if (options.decimal_mark == ',' && typed.type == CellType::kNested) typed.numbers = kMixedMarks;
    return typed;
  }
  ColumnOrigin origin{.has_usual_marks = options.na.empty()};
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
