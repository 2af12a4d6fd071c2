#include "rankfold/table/writing/cell_traits.h"

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <array>
#include <charconv>
#include <limits>

#include "rankfold/table/batch.h"
#include "rankfold/table/cell.h"
#include "rankfold/text/json_string.h"

namespace rankfold {
namespace {

double parsed_double(std::string_view digits) {
  double value = 0;
  fast_float::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

template <class Float>
std::string_view shortest_digits(Float value, std::array<char, 32>& room) {
  return {room.data(), fmt::format_to(room.data(), FMT_COMPILE("{}"), value)};
}

CellTraits exact_number_traits(CellType type, std::string_view cell) {
  using namespace traits;
  constexpr __int128_t kLargestExact = __int128_t{1} << std::numeric_limits<double>::digits;
  if (type == CellType::kDecimal && !is_json_number(cell)) return kNotInteger | kNotDouble;
  if (const std::optional<__int128_t> whole = whole_value(type, cell)) {
    return (*whole > std::numeric_limits<std::int64_t>::max() ? kNotSigned : 0) |
           (*whole < 0 ? kNotUnsigned : 0) |
           (*whole > kLargestExact || *whole < -kLargestExact ? kNotDouble : 0);
  }
  if (cell.find_first_of(".eE") == std::string_view::npos) return kNotInteger | kNotDouble;
  std::array<char, 32> room{};
  const std::string_view digits = shortest_digits(parsed_double(cell), room);
  if (digits == cell) return kNotInteger;
  const std::optional<Decimal> number = plain_number(cell);
  return kNotInteger | (number && number == plain_number(digits) ? 0 : kNotDouble);
}

}  // namespace

CellTraits traits::of_cell(const TaggedCell& cell) {
  if (!cell.type) return kIsMissing;
  const CellType type = *cell.type;
  if (type == CellType::kDouble)
    return of_type(type) | kNotInteger | (cell.bytes.size() == sizeof(float) ? 0 : kNotFloat);
  if (type == CellType::kInteger || type == CellType::kDecimal)
    return of_type(type) | kNotFloat | exact_number_traits(type, cell.bytes);
  return of_type(type);
}

std::optional<__int128_t> whole_value(CellType type, std::string_view cell) {
  if (type == CellType::kInteger) return unpack_integer(cell);
  const auto parsed = [&](auto value) {
    const auto [end, error] = std::from_chars(cell.begin(), cell.end(), value);
    return error == std::errc() && end == cell.end() ? std::optional<__int128_t>(value) : std::nullopt;
  };
  return cell.starts_with('-') ? parsed(std::int64_t{}) : parsed(std::uint64_t{});
}

double double_value(CellType type, std::string_view cell) {
  if (type == CellType::kBoolean) return cell == "true" ? 1 : 0;
  if (type == CellType::kInteger) return static_cast<double>(load<std::int64_t>(cell.data()));
  if (type != CellType::kDouble) return parsed_double(cell);
  std::array<char, 32> room{};
  return cell.size() == sizeof(double) ? load<double>(cell.data())
                                       : parsed_double(shortest_digits(load<float>(cell.data()), room));
}

std::string_view json_or_infinity(CellType type, std::string_view cell, RowBatch& batch) {
  const std::string_view json = json_of(type, cell, batch);
  if (!json.empty() || type != CellType::kDouble) return json;
  const double value = double_value(type, cell);
  return value > 0 ? "Infinity" : value < 0 ? "-Infinity" : "";
}

}  // namespace rankfold
