#include "rankfold/table/formats/parquet/writing/leaf_type.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <bit>

#include "rankfold/text/ascii.h"
#include "rankfold/text/json_string.h"
#include "rankfold/text/times/plain_times.h"

namespace rankfold::parquet::writing {
namespace {

constexpr int kNarrowDigits = 18;
constexpr int kTooManyDigits = 63;

constexpr CellTraits kHasExponent = traits::kFirstOwn;
constexpr CellTraits kNeedsNanoseconds = traits::kFirstOwn << 1;
constexpr CellTraits kNotNanoseconds = traits::kFirstOwn << 2;
// The cell is not spelled as its type is written, as a date after the year 9999 is not.
constexpr CellTraits kIsMisspelled = traits::kFirstOwn << 3;

// Keys are text, and no search finds these types.
bool is_taken_on_trust(std::optional<CellType> origin) {
  return origin == CellType::kDouble || origin == CellType::kBinary;
}

bool spells(CellType type, std::string_view cell) {
  if (type == CellType::kBinary)
    return cell.size() % 2 == 0 && cell.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  double value = 0;
  const auto [end, error] = fast_float::from_chars(cell.data(), cell.data() + cell.size(), value);
  return error == std::errc() && end == cell.data() + cell.size();
}

int highest_bit(std::uint64_t bits) { return 63 - std::countl_zero(bits | 1); }

Meaning timestamp_meaning(LeafType::Kind kind) {
  Meaning meaning;
  meaning.__isset.timestamp = true;
  meaning.timestamp.is_utc = true;
  kind == LeafType::Kind::kMicroseconds ? meaning.timestamp.unit.__set_micros({})
                                        : meaning.timestamp.unit.__set_nanos({});
  return meaning;
}

}  // namespace

Physical::type LeafType::physical() const {
  switch (kind) {
    case Kind::kBoolean:
      return Physical::BOOLEAN;
    case Kind::kFloat:
      return Physical::FLOAT;
    case Kind::kDouble:
      return Physical::DOUBLE;
    case Kind::kDate:
      return Physical::INT32;
    case Kind::kWideDecimal:
      return Physical::FIXED_BYTES;
    default:
      return is_bytes() ? Physical::BYTES : Physical::INT64;
  }
}

SchemaNode LeafType::node(const std::string& name) const {
  SchemaNode node;
  node.name = name;
  node.__set_repetition(Repetition::OPTIONAL);
  node.__set_physical(physical());
  Meaning& meaning = node.meaning;
  switch (kind) {
    case Kind::kUnsigned:
      node.__set_old_meaning(OldMeaning::UINT_64);
      meaning.__isset.integer = true;
      meaning.integer.bits = 64;
      meaning.integer.is_signed = false;
      break;
    case Kind::kWideDecimal:
      node.__set_fixed_length(sizeof(Uint128));
      [[fallthrough]];
    case Kind::kDecimal:
      node.__set_old_meaning(OldMeaning::DECIMAL);
      node.__set_scale(scale);
      node.__set_precision(kind == Kind::kDecimal ? kNarrowDigits : Decimal::kMaxDigits);
      meaning.__isset.decimal = true;
      meaning.decimal.scale = node.scale;
      meaning.decimal.precision = node.precision;
      break;
    case Kind::kDate:
      node.__set_old_meaning(OldMeaning::DATE);
      meaning.__set_date({});
      break;
    case Kind::kMicroseconds:
      node.__set_old_meaning(OldMeaning::TIMESTAMP_MICROS);
      [[fallthrough]];
    case Kind::kNanoseconds:
      meaning = timestamp_meaning(kind);
      break;
    case Kind::kText:
      node.__set_old_meaning(OldMeaning::UTF8);
      meaning.__set_text({});
      break;
    case Kind::kJson:
      node.__set_old_meaning(OldMeaning::JSON);
      meaning.__set_json({});
      break;
    default:
      return node;
  }
  node.__isset.meaning = true;
  return node;
}

ValueReader spelling_of(const Column& column) {
  return {.numbers = column.origin.numbers, .has_usual_marks = column.origin.has_usual_marks};
}

std::string with_point(std::string_view cell, const ValueReader& spelling) {
  std::string digits(cell);
  std::ranges::replace(digits, spelling.numbers.mark, '.');
  return digits;
}

LeafSurvey::LeafSurvey(const Column& column)
    : declared_(column.type),
      origin_(column.origin.type),
      spelling_(spelling_of(column)),
      has_plain_numbers_(reads_short_numbers(spelling_.numbers) && !is_taken_on_trust(origin_)) {
  // A string of JSON is text for sure, unless it has become a key. The least of some times is written as
  // text.
  if (origin_ == CellType::kText || (declared_ != CellType::kText && origin_)) {
    candidates_.ruled_out = ~std::uint64_t{0};
  }
}

void LeafSurvey::add(const Facts& facts) {
  traits_ |= facts[0];
  candidates_.ruled_out |= facts[1];
  scales_ |= facts[2];
  whole_digits_ |= facts[3];
}

void LeafSurvey::add_long_number(std::string_view digits) {
  if ((traits_ & traits::kNotDouble) == 0)
    traits_ |= traits::of_cell({CellType::kDecimal, digits}) & ~traits::kAnyType;
}

void LeafSurvey::add_any_number(std::string_view digits) {
  if (const WrittenNumber number = read_written_number(digits)) return add_number(number, digits);
  traits_ |= traits::of_cell({CellType::kDecimal, digits}) & ~traits::kAnyType;
  int scale = kTooManyDigits;
  int whole = 0;
  if (const std::optional<Decimal> number = is_json_number(digits) ? plain_number(digits) : std::nullopt) {
    const bool has_exponent = digits.find_first_of("eE") != std::string_view::npos;
    const std::size_t point = std::min(digits.find('.'), digits.size() - 1);
    if (has_exponent) traits_ |= kHasExponent;
    scale = has_exponent ? -number->exponent : static_cast<int>(digits.size() - 1 - point);
    const auto magnitude =
        static_cast<Uint128>(number->coefficient < 0 ? -number->coefficient : number->coefficient);
    while (whole < Decimal::kMaxDigits && magnitude >= power_of_ten(whole)) ++whole;
    // A zero before the point counts, as in a short number, if there is room for it.
    whole = std::max(whole + number->exponent, scale < Decimal::kMaxDigits ? 1 : 0);
  }
  scales_ |= std::uint64_t{1} << std::clamp(scale, 0, kTooManyDigits);
  whole_digits_ |= std::uint64_t{1} << std::clamp(whole, 0, kTooManyDigits);
}

void LeafSurvey::add_typed(const TaggedCell& cell) {
  using enum CellType;
  if (cell.type == kDecimal) {
    traits_ |= traits::of_type(kDecimal);
    return add_any_number(cell.bytes);
  }
  traits_ |= traits::of_cell(cell);
  if (cell.type == kInteger) {
    const auto value = load<std::int64_t>(cell.bytes.data());
    const auto bits =
        static_cast<std::uint64_t>(value < 0 && cell.bytes.size() == sizeof value ? ~value : value);
    scales_ |= 1;
    whole_digits_ |= std::uint64_t{2} << (std::bit_width(bits) * 1234 / 4096);  // Never too few.
  } else if (cell.type == kTime) {
    add_time(cell.bytes);
    if (!is_written_time(cell.bytes)) traits_ |= kIsMisspelled;
  } else if (cell.type == kDate && !written_days(cell.bytes)) {
    traits_ |= kIsMisspelled;
  }
}

void LeafSurvey::add_text(std::string_view cell) {
  if ((cell.empty() || !is_digit(cell[0])) && spelling_.is_missing(cell)) {
    traits_ |= traits::kIsMissing;
    return;
  }
  if (is_taken_on_trust(origin_)) {
    candidates_.ruled_out |= spells(*origin_, cell) ? ~TypeCandidates::bit(*origin_) : ~std::uint64_t{0};
    traits_ |= traits::kNotInteger | traits::kNotFloat;
    return;
  }
  candidates_.add(cell, spelling_);
  if (candidates_.has(CellType::kDecimal)) add_any_number(with_point(cell, spelling_));
  if (candidates_.has(CellType::kTime)) add_time(cell);
}

void LeafSurvey::add_time(std::string_view cell) {
  constexpr std::string_view kFinest = "2004-05-29T06:20:10.123456Z";
  if (cell.size() > kFinest.size()) traits_ |= kNeedsNanoseconds;
  if (const std::string_view year = cell.substr(0, 4); year < "1678" || year > "2261")
    traits_ |= kNotNanoseconds;
}

std::optional<CellType> LeafSurvey::type_of_text() const {
  if (candidates_.ruled_out == 0) return origin_ != CellType::kNested ? origin_ : std::nullopt;
  if (is_taken_on_trust(origin_)) return candidates_.has(*origin_) ? origin_ : std::nullopt;
  // A key of JSON that was not in the file's head has no origin. Nor has the least of some times.
  const std::optional<CellType> best = candidates_.best();
  return declared_ == CellType::kText || best == CellType::kTime ? best : std::nullopt;
}

// A decimal column has one scale, so numbers of several keep their digits better as doubles.
std::optional<LeafType> LeafSurvey::choose_number(CellTraits types) const {
  using enum LeafType::Kind;
  const auto lacks = [&](CellTraits some) { return (traits_ & some) == 0; };
  const bool is_exact = (types & traits::of_type(CellType::kDouble)) == 0;
  if (is_exact && origin_ != CellType::kDecimal) {
    if (lacks(traits::kNotSigned)) return LeafType{kSigned};
    if (lacks(traits::kNotUnsigned)) return LeafType{kUnsigned};
  }
  const int scale = highest_bit(scales_);
  const int digits = scale + highest_bit(whole_digits_);
  const bool prefers_decimal =
      declared_ == CellType::kDecimal || origin_ == CellType::kDecimal ||
      (declared_ != CellType::kNested && std::has_single_bit(scales_) && lacks(kHasExponent));
  if (is_exact && digits <= Decimal::kMaxDigits && (prefers_decimal || !lacks(traits::kNotDouble)))
    return LeafType{digits <= kNarrowDigits ? kDecimal : kWideDecimal, static_cast<std::uint8_t>(scale)};
  if (!lacks(traits::kNotDouble)) return std::nullopt;
  return LeafType{lacks(traits::kNotFloat) && this->types() == types ? kFloat : kDouble};
}

LeafType LeafSurvey::choose() const {
  using Kind = LeafType::Kind;
  constexpr CellTraits kText = traits::of_type(CellType::kText);
  CellTraits found = types();
  if (const std::optional<CellType> type = type_of_text(); type && (found & kText) != 0)
    found = (found & ~kText) | traits::of_type(*type);
  if (found == 0) {
    const CellType type = origin_.value_or(declared_);
    if (type == CellType::kDecimal) return {Kind::kDecimal};
    found = traits::of_type(type == CellType::kNested ? CellType::kText : type);
  }
  const LeafType otherwise{types() == kText ? Kind::kText : Kind::kJson};
  if ((found & ~traits::kAnyNumber) == 0) return choose_number(found).value_or(otherwise);
  if (!std::has_single_bit(found)) return otherwise;
  if ((traits_ & kIsMisspelled) != 0) return {Kind::kText};
  switch (static_cast<CellType>(std::countr_zero(found))) {
    case CellType::kText:
      return {Kind::kText};
    case CellType::kBoolean:
      return {Kind::kBoolean};
    case CellType::kDate:
      return {Kind::kDate};
    case CellType::kTime:
      if ((traits_ & kNeedsNanoseconds) == 0) return {Kind::kMicroseconds};
      return {(traits_ & kNotNanoseconds) == 0 ? Kind::kNanoseconds : Kind::kText};
    case CellType::kBinary:
      return {Kind::kBinary};
    default:
      return {Kind::kJson};
  }
}

}  // namespace rankfold::parquet::writing
