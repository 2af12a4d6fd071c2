#include "rankfold/table/arrow/types.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "rankfold/base/error.h"
#include "rankfold/generated/metadata_types.h"
#include "rankfold/table/arrow/arrays.h"
#include "rankfold/table/cell.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/utf8.h"

namespace rankfold::arrow {
namespace {

using parquet::reading::Sense;
using Holds = Type::Layout;

struct PlainFormat {
  std::string_view format;
  Holds layout;
  std::size_t width = 0;
  Sense sense = Sense::kBinary;
  CellType type = CellType::kNested;
};

constexpr std::array kPlainFormats = std::to_array<PlainFormat>({
    {"n", Holds::kNull},
    {"b", Holds::kBits, 4, Sense::kBoolean, CellType::kBoolean},
    {"c", Holds::kFixed, 1, Sense::kSigned, CellType::kInteger},
    {"s", Holds::kFixed, 2, Sense::kSigned, CellType::kInteger},
    {"i", Holds::kFixed, 4, Sense::kSigned, CellType::kInteger},
    {"l", Holds::kFixed, 8, Sense::kSigned, CellType::kInteger},
    {"C", Holds::kFixed, 1, Sense::kUnsigned, CellType::kInteger},
    {"S", Holds::kFixed, 2, Sense::kUnsigned, CellType::kInteger},
    {"I", Holds::kFixed, 4, Sense::kUnsigned, CellType::kInteger},
    {"L", Holds::kFixed, 8, Sense::kUnsigned, CellType::kInteger},
    {"e", Holds::kFixed, 2, Sense::kHalfFloat, CellType::kDouble},
    {"f", Holds::kFixed, 4, Sense::kFloat, CellType::kDouble},
    {"g", Holds::kFixed, 8, Sense::kFloat, CellType::kDouble},
    {"u", Holds::kBytes, 4, Sense::kText, CellType::kText},
    {"U", Holds::kBytes, 8, Sense::kText, CellType::kText},
    {"vu", Holds::kViews, 16, Sense::kText, CellType::kText},
    {"z", Holds::kBytes, 4, Sense::kBinary, CellType::kBinary},
    {"Z", Holds::kBytes, 8, Sense::kBinary, CellType::kBinary},
    {"vz", Holds::kViews, 16, Sense::kBinary, CellType::kBinary},
    {"tdD", Holds::kFixed, 4, Sense::kDate, CellType::kDate},
    {"tdm", Holds::kFixed, 8, Sense::kDate, CellType::kDate},
    {"+l", Holds::kList, 4},
    {"+L", Holds::kList, 8},
    {"+vl", Holds::kListView, 4},
    {"+vL", Holds::kListView, 8},
    {"+m", Holds::kMap, 4},
    {"+s", Holds::kStruct},
    {"+r", Holds::kRunEnds},
});

void hold(Type& type, Holds layout, std::size_t width, Sense sense, CellType cells) {
  type.layout = layout;
  type.width = type.leaf.width = width;
  type.leaf.sense = sense;
  type.leaf.type = cells;
}

void change(Type& type, Type::Change change, std::size_t width) {
  type.change = change;
  type.leaf.width = width;
}

// Those after the colon. There are none if one is negative, or is no number.
std::vector<std::size_t> parameters_of(std::string_view format) {
  std::vector<std::size_t> numbers;
  const char* const end = format.data() + format.size();
  for (const char* at = format.data() + std::min(format.find(':'), format.size()); at != end;) {
    const auto [next, error] = std::from_chars(at + 1, end, numbers.emplace_back());
    if (error != std::errc()) return {};
    at = next;
  }
  return numbers;
}

void hold_decimal(Type& type, std::size_t width, std::size_t scale) {
  hold(type, Holds::kFixed, width, Sense::kDecimal, CellType::kDecimal);
  type.leaf.scale = static_cast<std::uint8_t>(scale);
  type.leaf.physical = width == 4   ? parquet::Physical::INT32
                       : width == 8 ? parquet::Physical::INT64
                                    : parquet::Physical::FIXED_BYTES;
  if (width > 8) change(type, Type::Change::kReverse, width);
}

// A time of day, a timestamp or a duration.
bool read_time_format(std::string_view format, Type& type) {
  constexpr std::array<std::int64_t, 4> kTicks{1'000, 1'000, 1'000'000, 1'000'000'000};
  const std::size_t unit = std::string_view("smun").find(format[2]);
  if (unit == std::string_view::npos) return false;
  if (format[1] == 'D') {
    hold_decimal(type, 8, 3 * unit);
    return true;
  }
  if (format[1] == 't') hold(type, Holds::kFixed, unit < 2 ? 4 : 8, Sense::kTimeOfDay, CellType::kText);
  if (format[1] == 's') hold(type, Holds::kFixed, 8, Sense::kTimestamp, CellType::kTime);
  type.leaf.ticks_per_second = kTicks.at(unit);
  if (unit == 0) change(type, Type::Change::kToMilliseconds, 8);
  return type.layout == Holds::kFixed;
}

bool read_format(std::string_view format, Type& type) {
  if (const auto* const plain = std::ranges::find(kPlainFormats, format, &PlainFormat::format);
      plain != kPlainFormats.end()) {
    hold(type, plain->layout, plain->width, plain->sense, plain->type);
    type.is_signed = plain->sense != Sense::kUnsigned;
    if (plain->type == CellType::kInteger && plain->width < 8) change(type, Type::Change::kWiden, 8);
    if (format == "tdm") change(type, Type::Change::kToDays, 4);
    return true;
  }
  if (format.size() >= 3 && format[0] == 't') return read_time_format(format, type);
  const std::vector<std::size_t> numbers = parameters_of(format);
  if (format.starts_with("d:") && numbers.size() >= 2 && numbers[1] <= UINT8_MAX) {
    const std::size_t bits = numbers.size() > 2 ? numbers[2] : 128;
    hold_decimal(type, bits / 8, numbers[1]);
    return bits == 32 || bits == 64 || bits == 128 || bits == 256;
  }
  if (numbers.size() != 1) return false;
  if (format.starts_with("w:")) hold(type, Holds::kFixed, numbers[0], Sense::kBinary, CellType::kBinary);
  if (format.starts_with("+w:")) hold(type, Holds::kFixedList, numbers[0], Sense::kBinary, CellType::kNested);
  return type.layout != Holds::kNull;
}

std::string_view extension_of(const ArrowSchema& schema) {
  const char* at = schema.metadata;
  const auto take_number = [&] { return load<std::uint32_t>(std::exchange(at, at + sizeof(std::int32_t))); };
  const auto take_text = [&] {
    const std::size_t size = take_number();
    return std::string_view(std::exchange(at, at + size), size);
  };
  for (std::size_t pairs = at != nullptr ? take_number() : 0; pairs > 0; --pairs) {
    const std::string_view key = take_text();
    const std::string_view value = take_text();
    if (key == kExtensionKey) return value;
  }
  return {};
}

// Any other extension type counts as the type that stores it.
void read_extension(std::string_view extension, Type& type) {
  if (type.leaf.sense == Sense::kText && extension == kJsonExtension) {
    hold(type, type.layout, type.width, Sense::kJson, CellType::kNested);
  } else if (type.leaf.sense == Sense::kText && extension.starts_with(kSpelledExtension)) {
    type.spelled = type_named(extension.substr(kSpelledExtension.size()));
  } else if (type.format == "w:16" && extension == "arrow.uuid") {
    hold(type, type.layout, type.width, Sense::kUuid, CellType::kText);
  } else if (type.format == "c" && extension == "arrow.bool8") {
    hold(type, type.layout, type.width, Sense::kBoolean, CellType::kBoolean);
    change(type, Type::Change::kWiden, 4);
  }
}

bool has_its_children(const Type& type) {
  const std::vector<Type>& children = type.children;
  if (type.layout == Holds::kStruct) return true;
  if (type.layout == Holds::kRunEnds)
    return children.size() == 2 && children[0].leaf.type == CellType::kInteger;
  if (type.layout == Holds::kMap) return children.size() == 1 && children[0].children.size() == 2;
  return children.size() == (type.is_nested() ? 1 : 0);
}

std::string_view kind_of_format(std::string_view format) {
  if (format.starts_with("+u")) return " (a union)";
  if (format.starts_with("ti")) return " (an interval)";
  return format.starts_with("d:") && format.find('-') != std::string_view::npos
             ? " (a decimal of negative scale)"
             : "";
}

std::int64_t buffers_of(Holds layout) {
  switch (layout) {
    case Holds::kNull:
    case Holds::kRunEnds:
      return 0;
    case Holds::kFixedList:
    case Holds::kStruct:
      return 1;
    case Holds::kBytes:
    case Holds::kViews:
    case Holds::kListView:
      return 3;
    default:
      return 2;
  }
}

}  // namespace

std::optional<CellType> Type::cell_type() const {
  if (layout == Layout::kNull) return std::nullopt;
  if (layout == Layout::kDictionary || layout == Layout::kRunEnds) return children.back().cell_type();
  return spelled.value_or(leaf.type);
}

Type type_of(const ArrowSchema& schema, const std::string& subject) {
  Type type{.name = schema.name != nullptr ? schema.name : "", .format = schema.format};
  if (find_invalid_utf8(type.name) != std::string_view::npos)
    throw Error(fmt::format("{} has a name that is not UTF-8. Rename it.", subject));
  for (const ArrowSchema* const child :
       std::span(schema.children, static_cast<std::size_t>(schema.n_children)))
    type.children.push_back(type_of(*child, subject));
  if (!read_format(type.format, type) || !has_its_children(type) ||
      (schema.dictionary != nullptr && type.leaf.type != CellType::kInteger)) {
    throw Error(
        fmt::format("{} has the Arrow type {}{}, which no cell can hold. Cast the column to another type, or "
                    "leave it out.",
                    subject, excerpt(type.format), kind_of_format(type.format)));
  }
  read_extension(extension_of(schema), type);
  if (schema.dictionary != nullptr) {
    type.layout = Holds::kDictionary;
    type.children = {type_of(*schema.dictionary, subject)};
  }
  return type;
}

bool fits(const Type& type, const ArrowArray& array) {
  if (array.length < 0 || array.offset < 0 || array.n_buffers < buffers_of(type.layout)) return false;
  if (type.layout == Holds::kDictionary)
    return array.dictionary != nullptr && fits(type.children[0], *array.dictionary);
  if (static_cast<std::size_t>(array.n_children) != type.children.size()) return false;
  for (std::size_t i = 0; i < type.children.size(); ++i) {
    if (!fits(type.children[i], *array.children[i])) return false;
  }
  return true;
}

}  // namespace rankfold::arrow
