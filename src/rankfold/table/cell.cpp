#include "rankfold/table/cell.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "rankfold/io/output/row_writer.h"
#include "rankfold/table/batch.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/json_string.h"
#include "rankfold/text/times/plain_times.h"
#include "rankfold/text/times/times.h"

namespace rankfold {
namespace {

using enum CellType;

constexpr std::array<std::string_view, 9> kTypeNames{"text", "integer", "decimal", "double", "boolean",
                                                     "date", "time",    "binary",  "nested"};
constexpr std::size_t kLongestNumber = 32;

// Calls f(value) for an integer or double cell that is not missing.
template <class F>
auto with_number(CellType type, std::string_view cell, F f) {
  if (type == kInteger)
    return cell.size() == sizeof(std::int64_t) ? f(load<std::int64_t>(cell.data()))
                                               : f(load<std::uint64_t>(cell.data()));
  return cell.size() == sizeof(double) ? f(load<double>(cell.data())) : f(load<float>(cell.data()));
}

std::string_view format_number(CellType type, std::string_view cell, char* out) {
  return {out, with_number(type, cell, [out](auto value) {
            return std::isnan(value) ? copy_bytes(out, "nan") : fmt::format_to(out, FMT_COMPILE("{}"), value);
          })};
}

constexpr std::size_t kLongestPackedDecimal = 280;

std::string_view format_packed_decimal(std::string_view cell, char* out) {
  return {out, put_decimal(out, unpack_decimal(cell))};
}

void write_json(RowWriter& row, std::string_view json) {
  if (json.starts_with('"')) {
    std::string unescaped(json.find('\\') != std::string_view::npos ? json.size() : 0, '\0');
    row.text(json_string_value(json, unescaped.data()));
  } else if (json == "true" || json == "false") {
    row.boolean(json == "true");
  } else if (json == "null") {
    row.null();
  } else if (json.starts_with('[') || json.starts_with('{')) {
    row.spelled(kNested, json);
  } else if (json == "NaN" || json.ends_with("Infinity")) {  // As Python writes them.
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    row.real(json == "NaN" ? std::nan("") : json.starts_with('-') ? -kInfinity : kInfinity);
  } else {
    row.number(json);
  }
}

// JSON has no NaN or infinity, so they become null.
void write_strict_json(RowWriter& row, std::string_view json) {
  if (json.starts_with('"') ||
      (json.find('N') == std::string_view::npos && json.find('I') == std::string_view::npos))
    return row.spelled(kNested, json);
  std::string strict;
  std::string_view rest = json;
  for (std::size_t at = 0; at < rest.size();) {
    std::string_view after = rest.substr(at);
    if (rest[at] == '"') {
      at = end_of_json_string(rest, at);
    } else if (consume(after, "NaN") || consume(after, "Infinity") || consume(after, "-Infinity")) {
      strict.append(rest.substr(0, std::exchange(at, 0))).append("null");
      rest = after;
    } else {
      ++at;
    }
  }
  row.spelled(kNested, strict.empty() ? json : std::string_view(strict.append(rest)));
}

[[noreturn]] void refuse(CellType type, std::string_view text, const Spelling& spelling) {
  throw BadRecord(
      fmt::format("{} in column {} is not of the type {}", excerpt(text), spelling.column, name_of(type)),
      "Fix the line, give the column another type with --types");
}

std::string_view read_numeric(CellType type, std::string_view text, const Spelling& spelling,
                              RowBatch& batch) {
  Decimal number;
  const NumberStatus status = read_number(text, spelling.numbers, number);
  if (status == NumberStatus::kEmpty) return {};
  if (status != NumberStatus::kNumber) throw_bad_number(status, text, spelling.column);
  if (type == kDouble) {
    char* const room = batch.allocate(sizeof(double));
    return {room, store(room, number.to_double())};
  }
  if (type == kDecimal)
    return is_json_number(text) && plain_number(text) == number ? text : batch.keep(number.to_string());
  const std::optional<__int128_t> whole = number.to_integer();
  if (!whole || !fits_integer_cell(*whole)) refuse(type, text, spelling);
  return pack_integer(*whole, batch.allocate(kLongestIntegerCell));
}

std::string_view read_time(CellType type, std::string_view text, const Spelling& spelling, RowBatch& batch) {
  UtcText scratch{};
  const std::string_view utc = spelling.times.to_utc(text, scratch);
  if (utc.empty()) spelling.times.throw_bad_time(text, spelling.column);
  if (type == kDate && !utc.ends_with("T00:00:00Z")) refuse(type, text, spelling);
  if (type == kTime && utc.data() == text.data()) return batch.keep(utc);
  const Instant time = spelling.times.read(text).value_or(Instant());
  if (type == kDate && time.nanoseconds != 0) refuse(type, text, spelling);
  return batch.keep(type == kDate ? utc.substr(0, kPlainDateSize) : time.to_string());
}

}  // namespace

char* put_decimal(char* out, PackedDecimal number) {
  const auto bits = static_cast<std::uint64_t>(number.coefficient);
  const fmt::format_int magnitude(number.coefficient < 0 ? 0 - bits : bits);
  return put_with_point(number.coefficient < 0 ? store(out, '-') : out, {magnitude.data(), magnitude.size()},
                        number.scale);
}

char* put_with_point(char* out, std::string_view digits, std::size_t scale) {
  const std::size_t whole = digits.size() - std::min(digits.size(), scale);
  out = copy_bytes(out, whole > 0 ? digits.substr(0, whole) : "0");
  if (scale > 0) out = std::fill_n(store(out, '.'), scale + whole - digits.size(), '0');
  return copy_bytes(out, digits.substr(whole));
}

std::string_view name_of(CellType type) { return kTypeNames.at(static_cast<std::size_t>(type)); }

std::optional<CellType> type_named(std::string_view name) {
  const auto* const found = std::ranges::find_if(
      kTypeNames, [&](std::string_view known) { return equal_ignoring_case(known, name); });
  return found != kTypeNames.end() ? std::optional(static_cast<CellType>(found - kTypeNames.begin()))
                                   : std::nullopt;
}

void write_cell(RowWriter& row, CellType type, std::string_view cell) {
  if (cell == missing_cell(type)) return row.null();
  switch (type) {
    case kText:
      return row.text(cell);
    case kInteger:
    case kDouble:
      return with_number(type, cell, [&]<class T>(T value) {
        if constexpr (std::integral<T>) {
          row.integer(value);
        } else {
          row.real(value);
        }
      });
    case kDecimal: {
      std::array<char, kLongestPackedDecimal> digits;  // NOLINT(*-member-init)
      return row.spelled(type, is_packed_decimal(cell) ? format_packed_decimal(cell, digits.data()) : cell);
    }
    case kNested:
      return row.keeps_json() ? write_strict_json(row, cell) : write_json(row, cell);
    case kBinary:
      return row.spelled(type, cell == kNoBytes && row.format() != RowFormat::kTagged ? "" : cell);
    default:
      return row.spelled(type, cell);
  }
}

NumberStatus number_of(CellType type, std::string_view cell, Decimal& number) {
  if (cell.empty()) return NumberStatus::kEmpty;
  if (type == kInteger) {
    number = {.coefficient = unpack_integer(cell)};
    return NumberStatus::kNumber;
  }
  if (type == kDecimal && is_packed_decimal(cell)) {
    const auto [coefficient, scale] = unpack_decimal(cell);
    number = {.coefficient = coefficient, .exponent = -scale};
    return NumberStatus::kNumber;
  }
  // A double counts as its shortest digits, so that sums are the same from any format.
  std::array<char, kLongestNumber> digits{};
  return read_number(type == kDouble ? format_number(type, cell, digits.data()) : cell,
                     {.mark = '.', .stated = true}, number);
}

std::string_view text_of(CellType type, std::string_view cell, RowBatch& batch) {
  if (cell == missing_cell(type) || (type == kNested && cell == "null") || is_no_bytes(type, cell)) return "";
  if (type == kInteger || type == kDouble) return format_number(type, cell, batch.allocate(kLongestNumber));
  if (type == kDecimal && is_packed_decimal(cell)) {
    std::array<char, kLongestPackedDecimal> digits;  // NOLINT(*-member-init)
    return batch.keep(format_packed_decimal(cell, digits.data()));
  }
  if (type != kNested || !cell.starts_with('"')) return cell;
  return json_string_value(cell,
                           cell.find('\\') != std::string_view::npos ? batch.allocate(cell.size()) : nullptr);
}

std::string_view json_of(CellType type, std::string_view cell, RowBatch& batch) {
  if (cell == missing_cell(type) || type == kNested) return type == kNested ? cell : "";
  if (type == kDouble && !std::isfinite(unpack_double(cell))) return "";
  const std::string_view text = text_of(type, cell, batch);
  if (holds_numbers(type) || type == kBoolean) return text;
  char* const out = batch.allocate(json_string_bound(text));
  return {out, put_json_string(out, text)};
}

std::string_view read_cell(CellType type, std::string_view text, const Spelling& spelling, RowBatch& batch) {
  if (type == kText) return text;
  if (type == kNested) return json_of(kText, text, batch);
  const std::string_view bare = trim(text);
  if (bare.empty()) return {};
  if (holds_times(type)) return read_time(type, bare, spelling, batch);
  if (type == kBoolean) {
    for (const std::string_view word : {"true", "false"}) {
      if (equal_ignoring_case(bare, word)) return word;
    }
    refuse(type, text, spelling);
  }
  if (type != kBinary) return read_numeric(type, bare, spelling, batch);
  if (bare.size() % 2 != 0 || bare.find_first_not_of("0123456789abcdef") != std::string_view::npos)
    refuse(type, text, spelling);
  return bare;
}

}  // namespace rankfold
