#include "rankfold/table/formats/parquet/writing/leaf_writer.h"

#include <algorithm>
#include <bit>

#include "rankfold/text/ascii.h"
#include "rankfold/text/times/plain_times.h"

namespace rankfold::parquet::writing {
namespace {

// It takes a time as it is written, which the survey has checked.
std::int64_t ticks_of(std::string_view time, std::size_t digits) {
  constexpr std::size_t kFraction = 20;
  std::int64_t ticks = leading_seconds(time).value_or(0);
  for (std::size_t i = kFraction; i < kFraction + digits; ++i)
    ticks = (ticks * 10) + (i + 1 < time.size() ? time[i] - '0' : 0);
  return ticks;
}

// The number times 10^scale, in two's complement.
Uint128 scaled(CellType type, std::string_view cell, int scale) {
  Decimal number;
  if (type == CellType::kInteger) {
    number.coefficient = whole_value(type, cell).value_or(0);
  } else if (const WrittenNumber value = read_written_number(cell)) {
    number = {value.coefficient, -value.scale};
  } else {
    number = plain_number(cell).value_or(Decimal());
  }
  const int power = scale + number.exponent;
  return static_cast<Uint128>(number.coefficient) *
         (power == 0 || number.coefficient == 0 ? 1 : power_of_ten(power));
}

std::uint64_t bits_of(LeafType leaf, CellType type, std::string_view cell) {
  using enum LeafType::Kind;
  switch (leaf.kind) {
    case kBoolean:
      return cell == "true" ? 1 : 0;
    case kFloat:
      return load<std::uint32_t>(cell.data());
    case kDouble:
      return std::bit_cast<std::uint64_t>(double_value(type, cell));
    case kDate:
      return static_cast<std::uint64_t>(written_days(cell).value_or(0));
    case kMicroseconds:
      return static_cast<std::uint64_t>(ticks_of(cell, 6));
    case kNanoseconds:
      return static_cast<std::uint64_t>(ticks_of(cell, 9));
    default:
      return static_cast<std::uint64_t>(scaled(type, cell, leaf.scale));
  }
}

}  // namespace

const char* LeafWriter::add(std::size_t number, const Strip& strip) {
  using enum LeafType::Kind;
  const LeafType type = leaves_[number].type;
  if (!strip.has_values() || type.is_bytes())
    return strip.for_each_cell([&](const TaggedCell& cell) { add(number, 0, cell); });
  const std::size_t digits = type.kind == kMicroseconds ? 6 : type.kind == kNanoseconds ? 9 : type.scale;
  const char* end = nullptr;
  store_.add_entries(number, strip.rows() * (1 + sizeof(std::uint64_t)), [&](char* out) {
    std::size_t values = 0;
    end = strip.for_each_value(
        [&out, &values, digits, is_double = type.kind == kDouble](Code code, std::int64_t value) {
          const bool has_value = code < Code::kEmpty;
          out = store(out, levels_byte(0, has_value ? 1 : 0));
          if (!has_value) return;
          const std::size_t scale = code < Code::kDays ? static_cast<std::size_t>(code) : 0;
          out = is_double ? store(out, static_cast<double>(value) / static_cast<double>(kPowersOfTen[scale]))
                          : store(out, value * kPowersOfTen[digits - scale]);
          ++values;
        });
    return std::pair(out, values);
  });
  return end;
}

void LeafWriter::add_any(const Leaf& leaf, std::uint8_t levels, const TaggedCell& cell) {
  const std::string_view bytes = cell.bytes;
  const bool spells_value = cell.type == CellType::kText && leaf.type.kind != LeafType::Kind::kJson;
  if (!cell.type ||
      (spells_value && (bytes.empty() || !is_digit(bytes.back())) && leaf.spelling.is_missing(bytes))) {
    store_.add_missing(leaf.number, static_cast<std::uint8_t>(levels - 1));
  } else if (spells_value && leaf.spelling.numbers.mark != '.') {
    add_value(leaf, levels, CellType::kText, with_point(bytes, leaf.spelling));
  } else {
    add_value(leaf, levels, *cell.type, bytes);
  }
}

void LeafWriter::add_value(const Leaf& leaf, std::uint8_t levels, CellType type, std::string_view cell) {
  using enum LeafType::Kind;
  if (!leaf.type.is_bytes()) return store_.add_number(leaf.number, levels, bits_of(leaf.type, type, cell));
  const auto room = [&](std::size_t size) { return store_.add_bytes(leaf.number, levels, size); };
  if (leaf.type.kind == kWideDecimal) {
    char* const out = room(sizeof(Uint128));
    std::reverse(out, store(out, scaled(type, cell, leaf.type.scale)));
  } else if (leaf.type.kind == kBinary) {
    const auto nibble = [&](std::size_t at) { return (cell[at] & 15) + (is_digit(cell[at]) ? 0 : 9); };
    char* const out = room(cell.size() / 2);
    for (std::size_t i = 0; i < cell.size() / 2; ++i)
      out[i] = static_cast<char>(nibble(2 * i) << 4 | nibble((2 * i) + 1));
  } else if (leaf.type.kind == kJson) {
    const std::string_view json = json_or_infinity(type, cell, texts_);
    const std::string_view text = json.empty() ? "NaN" : json;
    copy_bytes(room(text.size()), text);
    texts_.flush();
  } else {
    copy_bytes(room(cell.size()), cell);
  }
}

}  // namespace rankfold::parquet::writing
