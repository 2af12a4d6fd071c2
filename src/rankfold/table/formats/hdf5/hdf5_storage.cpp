#include "rankfold/table/formats/hdf5/hdf5_storage.h"

#include <bit>
#include <limits>

#include "rankfold/table/cell.h"

namespace rankfold {
namespace {

constexpr CellTraits kIsEmptyText = traits::kFirstOwn;
constexpr CellTraits kIsNullText = traits::kFirstOwn << 1;
constexpr CellTraits kHasZeroByte = traits::kFirstOwn << 2;

// Stands for a missing cell where the empty text is a value.
constexpr std::string_view kNullText = "\\N";

}  // namespace

CellTraits Hdf5Storage::traits_of(const TaggedCell& cell) {
  const CellTraits common = traits::of_cell(cell);
  if ((common & (traits::kIsMissing | traits::kAnyNumber)) != 0) return common;
  const std::string_view& bytes = cell.bytes;
  if (is_no_bytes(*cell.type, bytes)) return common | kIsEmptyText;
  return common | (bytes.empty() ? kIsEmptyText : 0) | (bytes == kNullText ? kIsNullText : 0) |
         (bytes.find('\0') != std::string_view::npos ? kHasZeroByte : 0);
}

Hdf5Storage::Hdf5Storage(CellTraits traits, CellType declared) {
  using namespace rankfold::traits;
  if ((traits & kAnyType) == 0) {
    traits |= of_type(declared == CellType::kNested ? CellType::kText : declared) | kNotFloat |
              (declared == CellType::kInteger ? 0 : kNotInteger);
  }
  if (!choose_number(traits)) choose_text(traits);
}

// As in pandas, a missing cell turns integers and booleans into doubles, with NaN in its place.
bool Hdf5Storage::choose_number(CellTraits traits) {
  using namespace rankfold::traits;
  const auto lacks = [&](CellTraits some) { return (traits & some) == 0; };
  if ((traits & kAnyType) == of_type(CellType::kBoolean)) {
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
void Hdf5Storage::choose_text(CellTraits traits) {
  using namespace rankfold::traits;
  const CellTraits types = traits & kAnyType;
  const auto has = [&](CellTraits all) { return (traits & all) == all; };
  CellType type = CellType::kNested;
  if ((types & ~kAnyNumber) == 0) {
    type = CellType::kDecimal;
  } else if (std::has_single_bit(types) && !has(kIsMissing | kIsEmptyText | kIsNullText)) {
    type = static_cast<CellType>(std::countr_zero(types));
  }
  if (type != CellType::kText) stated_type_ = type;
  if (type == CellType::kText && has(kIsMissing)) missing_text_ = has(kIsEmptyText) ? kNullText : "";
  // Even with no missing cell, since without it an empty value is read as missing.
  if (type == CellType::kBinary && has(kIsEmptyText)) missing_text_ = kNullText;
  respells_ = types != of_type(type) || missing_text_ == kNullText;
  has_zero_bytes_ = has(kHasZeroByte) && type != CellType::kNested;
}

std::string_view Hdf5Storage::respelled(CellType type, std::string_view cell, RowBatch& batch) const {
  if (stated_type_ == CellType::kBinary) return text_of(type, cell, batch);
  return stated_type_ ? json_or_infinity(type, cell, batch) : cell;
}

void Hdf5Storage::put_number(const TaggedCell& cell, char* out) const {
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
