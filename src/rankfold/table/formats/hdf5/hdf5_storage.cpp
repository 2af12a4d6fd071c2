#include "rankfold/table/formats/hdf5/hdf5_storage.h"

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <array>
#include <bit>
#include <charconv>
#include <limits>

#include "rankfold/table/batch.h"
#include "rankfold/table/cell.h"
#include "rankfold/text/json_string.h"

namespace rankfold {
namespace {

using Traits = Hdf5Storage::Traits;

// The low bits are the types of the cells that have values.
constexpr Traits trait_of(CellType type) { return Traits{1} << static_cast<unsigned>(type); }
constexpr Traits kAnyType = 0xFFFF;
constexpr Traits kAnyNumber =
    trait_of(CellType::kInteger) | trait_of(CellType::kDecimal) | trait_of(CellType::kDouble);
constexpr Traits kIsMissing = 1 << 16;
constexpr Traits kNotSigned = 1 << 17;
constexpr Traits kNotUnsigned = 1 << 18;
constexpr Traits kNotFloat = 1 << 19;
constexpr Traits kNotDouble = 1 << 20;
constexpr Traits kIsEmptyText = 1 << 21;
constexpr Traits kIsNullText = 1 << 22;
constexpr Traits kHasZeroByte = 1 << 23;
constexpr Traits kNotInteger = kNotSigned | kNotUnsigned;

// Stands for a missing cell where the empty text is a value.
constexpr std::string_view kNullText = "\\N";

// Of an integer cell, or of a decimal one that is spelled as a 64-bit integer.
std::optional<__int128_t> whole_value(CellType type, std::string_view cell) {
  if (type == CellType::kInteger) {
    return cell.size() == sizeof(std::int64_t) ? __int128_t{load<std::int64_t>(cell.data())}
                                               : __int128_t{load<std::uint64_t>(cell.data())};
  }
  const auto parsed = [&](auto value) {
    const auto [end, error] = std::from_chars(cell.begin(), cell.end(), value);
    return error == std::errc() && end == cell.end() ? std::optional<__int128_t>(value) : std::nullopt;
  };
  return cell.starts_with('-') ? parsed(std::int64_t{}) : parsed(std::uint64_t{});
}

double parsed_double(std::string_view digits) {
  double value = 0;
  fast_float::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

template <class Float>
std::string_view shortest_digits(Float value, std::array<char, 32>& room) {
  return {room.data(), fmt::format_to(room.data(), FMT_COMPILE("{}"), value)};
}

// A float among doubles keeps its digits, as it would in CSV.
double double_value(CellType type, std::string_view cell) {
  if (type == CellType::kBoolean) return cell == "true" ? 1 : 0;
  if (type == CellType::kInteger) return static_cast<double>(load<std::int64_t>(cell.data()));
  if (type != CellType::kDouble) return parsed_double(cell);
  std::array<char, 32> room{};
  return cell.size() == sizeof(double) ? load<double>(cell.data())
                                       : parsed_double(shortest_digits(load<float>(cell.data()), room));
}

// A number's type must give back the value that it was given.
Traits exact_number_traits(CellType type, std::string_view cell) {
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

Traits Hdf5Storage::traits_of(const RowWriter::TaggedCell& cell) {
  using enum CellType;
  if (!cell.type) return kIsMissing;
  const CellType type = *cell.type;
  const std::string_view& bytes = cell.bytes;
  if (type == kDouble) return trait_of(type) | kNotInteger | (bytes.size() == sizeof(float) ? 0 : kNotFloat);
  if (type == kInteger || type == kDecimal)
    return trait_of(type) | kNotFloat | exact_number_traits(type, bytes);
  return trait_of(type) | (bytes.empty() ? kIsEmptyText : 0) | (bytes == kNullText ? kIsNullText : 0) |
         (bytes.find('\0') != std::string_view::npos ? kHasZeroByte : 0);
}

Hdf5Storage::Hdf5Storage(Traits traits, CellType declared) {
  if ((traits & kAnyType) == 0) {
    traits |= trait_of(declared == CellType::kNested ? CellType::kText : declared) | kNotFloat |
              (declared == CellType::kInteger ? 0 : kNotInteger);
  }
  if (!choose_number(traits)) choose_text(traits);
}

// As in pandas, a missing cell turns integers and booleans into doubles, with NaN in its place.
bool Hdf5Storage::choose_number(Traits traits) {
  const auto lacks = [&](Traits some) { return (traits & some) == 0; };
  if ((traits & kAnyType) == trait_of(CellType::kBoolean)) {
    type_ = lacks(kIsMissing) ? Hdf5Type::boolean() : Hdf5Type::of<double>();
    if (!lacks(kIsMissing)) stated_type_ = CellType::kBoolean;
    return true;
  }
  if (!lacks(kAnyType & ~kAnyNumber)) return false;
  if (lacks(kIsMissing | kNotSigned)) {
    type_ = Hdf5Type::of<std::int64_t>();
  } else if (lacks(kIsMissing | kNotUnsigned)) {
    type_ = Hdf5Type::of<std::uint64_t>();
  } else if (lacks(kNotDouble)) {
    type_ = lacks(kNotFloat) ? Hdf5Type::of<float>() : Hdf5Type::of<double>();
    if (lacks(kNotSigned)) stated_type_ = CellType::kInteger;
  }
  return !is_text();
}

// Cells that share no type are stored as JSON, which tells 1 from "1".
void Hdf5Storage::choose_text(Traits traits) {
  const Traits types = traits & kAnyType;
  const auto has = [&](Traits all) { return (traits & all) == all; };
  CellType type = CellType::kNested;
  if ((types & ~kAnyNumber) == 0) {
    type = CellType::kDecimal;
  } else if (std::has_single_bit(types) && !has(kIsMissing | kIsEmptyText | kIsNullText)) {
    type = static_cast<CellType>(std::countr_zero(types));
  }
  if (type != CellType::kText) stated_type_ = type;
  if (type == CellType::kText && has(kIsMissing)) missing_text_ = has(kIsEmptyText) ? kNullText : "";
  respells_ = types != trait_of(type) || missing_text_ == kNullText;
  has_zero_bytes_ = has(kHasZeroByte) && type != CellType::kNested;
}

std::string_view Hdf5Storage::respelled(CellType type, std::string_view cell, RowBatch& batch) const {
  if (!stated_type_) return cell;
  const std::string_view json = json_of(type, cell, batch);
  if (!json.empty() || type != CellType::kDouble) return json;
  // JSON has no such numbers, so they are spelled as Python does.
  const double value = double_value(type, cell);
  return value > 0 ? "Infinity" : value < 0 ? "-Infinity" : "";
}

void Hdf5Storage::put_number(const RowWriter::TaggedCell& cell, char* out) const {
  if (type_ == Hdf5Type::of<float>()) {
    store(out, cell.type ? load<float>(cell.bytes.data()) : std::numeric_limits<float>::quiet_NaN());
  } else if (!cell.type) {
    store(out, std::numeric_limits<double>::quiet_NaN());
  } else if (type_.is_integer()) {
    store(out, static_cast<std::uint64_t>(whole_value(*cell.type, cell.bytes).value_or(0)));
  } else if (type_ == Hdf5Type::boolean()) {
    *out = cell.bytes == "true" ? 1 : 0;
  } else {
    store(out, double_value(*cell.type, cell.bytes));
  }
}

}  // namespace rankfold
