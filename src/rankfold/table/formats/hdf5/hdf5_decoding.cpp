#include "rankfold/table/formats/hdf5/hdf5_decoding.h"

#include <cmath>

#include "rankfold/table/cell.h"
#include "rankfold/table/formats/hdf5/hdf5_layout.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

using StoredKind = Hdf5Type::Kind;

class Attributes {
 public:
  Attributes(const Hdf5File& file, const std::string& object) : file_(file), object_(object) {}

  Hdf5Type type(const char* name) const { return file_.attribute_type(name, object_); }
  std::vector<long double> numbers(const char* name) const { return file_.attribute_numbers(name, object_); }
  std::optional<std::string> text(const char* name) const {
    if (type(name).kind != StoredKind::kText) return std::nullopt;
    return file_.attribute<std::string>(name, object_);
  }
  // Some programs write a number as text.
  std::vector<long double> spelled_numbers(const char* name) const {
    const std::optional<Decimal> number = plain_number(trim(text(name).value_or("")));
    return number ? std::vector<long double>{number->to_double()} : numbers(name);
  }

 private:
  const Hdf5File& file_;
  const std::string& object_;
};

CellType plain_type_of(Hdf5Type stored) {
  if (stored.kind == StoredKind::kBoolean) return CellType::kBoolean;
  if (stored.kind == StoredKind::kFloat) return CellType::kDouble;
  return stored.is_integer() ? CellType::kInteger : CellType::kText;
}

// What netCDF leaves in a value that was never written. Bytes have no such value.
std::vector<long double> netcdf_default_fill(Hdf5Type stored) {
  if (stored.kind == StoredKind::kFloat) return {9.9692099683868690e+36};
  if (stored.bytes == 1) return {};
  const long double values = std::ldexp(1.0L, 8 * static_cast<int>(stored.bytes));
  const long double margin = stored.bytes == 8 ? 2 : 1;
  return {stored.kind == StoredKind::kSigned ? margin - (values / 2) : values - margin};
}

void find_missing_numbers(Hdf5Decoding& decoding, Hdf5Type stored, const Attributes& attributes,
                          bool is_netcdf) {
  const auto as_stored = [&](long double number) -> long double {
    if (decoding.unsigned_mask != 0 && number < 0)
      return number + static_cast<long double>(decoding.unsigned_mask) + 1;
    return stored.kind == StoredKind::kFloat && stored.bytes <= sizeof(float) ? static_cast<float>(number)
                                                                              : number;
  };
  std::vector<long double> marks = attributes.spelled_numbers(kHdf5FillAttribute);
  if (marks.empty() && is_netcdf) marks = netcdf_default_fill(stored);
  for (const long double mark : attributes.spelled_numbers("missing_value")) marks.push_back(mark);
  for (const long double mark : marks) decoding.missing_numbers.push_back(as_stored(mark));

  // Against the conventions, some files give the range of packed integers in unpacked units, as floats.
  const auto bounds = [&](const char* name) {
    const bool is_unpacked = decoding.packing && stored.is_integer() && !attributes.type(name).is_integer();
    return is_unpacked ? std::vector<long double>() : attributes.numbers(name);
  };
  const std::vector<long double> range = bounds("valid_range");
  const std::vector<long double> least = range.size() == 2 ? range : bounds("valid_min");
  const std::vector<long double> greatest = range.size() == 2 ? range : bounds("valid_max");
  if (!least.empty()) decoding.least = as_stored(least.front());
  if (!greatest.empty()) decoding.greatest = as_stored(greatest.back());
}

// The unpacked numbers have the type of the two attributes, unless a float cannot hold what is stored.
std::optional<Hdf5Decoding::Packing> packing_of(Hdf5Type stored, const Attributes& attributes) {
  const std::vector<long double> scale = attributes.spelled_numbers("scale_factor");
  const std::vector<long double> offset = attributes.spelled_numbers("add_offset");
  Hdf5Decoding::Packing packing{
      scale.empty() ? 1 : static_cast<double>(scale[0]), offset.empty() ? 0 : static_cast<double>(offset[0]),
      (scale.empty() || attributes.type("scale_factor") == Hdf5Type::of<float>()) &&
          (offset.empty() || attributes.type("add_offset") == Hdf5Type::of<float>()) &&
          (stored.bytes <= 2 || stored == Hdf5Type::of<float>())};
  return packing.scale != 1 || packing.offset != 0 ? std::optional(packing) : std::nullopt;
}

}  // namespace

Hdf5Decoding::Hdf5Decoding(Hdf5Type stored) : type(plain_type_of(stored)) {}

Hdf5Decoding::Hdf5Decoding(Hdf5Type stored, const Hdf5File& file, const std::string& object)
    : Hdf5Decoding(stored) {
  using enum CellType;
  const Attributes attributes(file, object);
  const CellType stated = type_named(attributes.text(kHdf5TypeAttribute).value_or("")).value_or(type);
  if (stored.kind == StoredKind::kText) {
    missing_text = attributes.text(kHdf5FillAttribute);
    if (stated != kInteger && stated != kDouble) type = stated;
  }
  if (!stored.is_number()) return;
  if (stored == Hdf5Type::of<double>() && (stated == kInteger || stated == kBoolean)) type = stated;
  if (stored.kind == StoredKind::kSigned &&
      equal_ignoring_case(attributes.text("_Unsigned").value_or(""), "true"))
    unsigned_mask = ~std::uint64_t{0} >> (64 - (8 * std::min(stored.bytes, sizeof unsigned_mask)));
  packing = packing_of(stored, attributes);
  if (packing) type = kDouble;
  find_missing_numbers(*this, stored, attributes, file.has_attribute("_NCProperties"));
}

bool is_netcdf_dimension(const Hdf5File& file, const std::string& object) {
  return Attributes(file, object).text("NAME").value_or("").starts_with("This is a netCDF dimension but not");
}

}  // namespace rankfold
