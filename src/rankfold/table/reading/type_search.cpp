#include "rankfold/table/reading/type_search.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "rankfold/comm/world.h"
#include "rankfold/table/formats/format.h"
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

// Whether `start`, and then the rest of a midnight, is a time in UTC.
bool is_utc_with(std::string_view start) {
  UtcText text{};
  copy_bytes(text.data(), "0000-00-00T00:00:00Z");
  start.copy(text.data(), text.size());
  const std::string_view whole(text.data(), text.size());
  return plain_times().are_utc(&whole, 0, 1);
}

bool has_time_type(CellType type, std::string_view cell, const TimeReader& times) {
  if (type == CellType::kDate
          ? !is_written_date(cell)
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

ShortNumber detail::read_any_short_number(std::string_view text) {
  constexpr std::size_t kMostDigits = 18;
  constexpr std::array<std::uint64_t, 9> kPowers{1,       10,        100,        1'000,      10'000,
                                                 100'000, 1'000'000, 10'000'000, 100'000'000};
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  if (text.size() - 1 > kMostDigits) return {};
  std::array<char, 32> padded;  // NOLINT(*-member-init)
  const char* at = opaque(text.data());
  if (!may_read_past(at, padded.size())) {
    padded = {};
    copy_bytes(padded.data(), text);
    at = padded.data();
  }
  const char* const end = at + text.size();
  std::uint64_t value = 0;
  // Eight at a time, since a branch on each digit would be mispredicted at the last.
  const auto take_digits = [&] {
    const char* const first = at;
    for (std::size_t count = 8; count == 8 && at != end; at += count) {
      const std::uint64_t bytes = load<std::uint64_t>(at) ^ 0x3030303030303030;
      const std::uint64_t others = (bytes | (bytes + 0x7676767676767676)) & 0x8080808080808080;
      count = static_cast<std::size_t>(std::min<std::ptrdiff_t>(std::countr_zero(others) / 8, end - at));
      if (count > 0) value = (value * kPowers[count]) + read_eight_digits(at, count);
    }
    return static_cast<std::uint8_t>(at - first);
  };
  const std::uint8_t whole = take_digits();
  std::uint8_t scale = 0;
  if (end - at > 1 && *at == '.') {
    ++at;
    scale = take_digits();
  }
  if (at != end || whole + scale > int{kMostDigits} || (whole > 1 && text[0] == '0') ||
      (is_negative && value == 0))
    return {};
  return {static_cast<std::int64_t>(is_negative ? 0 - value : value), whole, scale};
}

bool is_written_date(std::string_view text) { return text.size() == kDateLength && is_utc_with(text); }

bool is_written_time(std::string_view text) {
  if (text.size() <= kSecondsLength || !text.ends_with('Z') || !is_utc_with(text.substr(0, kSecondsLength)))
    return false;
  std::string_view fraction = text.substr(kSecondsLength, text.size() - kSecondsLength - 1);
  return fraction.empty() || (consume(fraction, ".") && fraction.size() - 1 < 9 &&
                              count_leading_digits(fraction) == fraction.size());
}

void TypeCandidates::add(std::string_view cell, const ValueReader& values) {
  if (has(CellType::kDecimal) && reads_short_numbers(values.numbers)) {
    if (const ShortNumber number = read_short_number(cell)) return add(number);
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
  if (format_of(layout.format).fidelity != Fidelity::kText) return {.type = layout.type_of(field)};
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
