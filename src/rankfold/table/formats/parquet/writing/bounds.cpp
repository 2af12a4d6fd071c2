#include "rankfold/table/formats/parquet/writing/bounds.h"

#include <bit>
#include <cmath>

namespace rankfold::parquet::writing {
namespace {

constexpr std::size_t kLongestBound = 64;

bool is_real(LeafType type) {
  return type.kind == LeafType::Kind::kFloat || type.kind == LeafType::Kind::kDouble;
}

double real_of(LeafType type, std::uint64_t bits) {
  return type.kind == LeafType::Kind::kFloat ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                             : std::bit_cast<double>(bits);
}

std::uint64_t sign_of(LeafType type) {
  if (type.kind == LeafType::Kind::kUnsigned) return 0;
  return std::uint64_t{1} << (type.kind == LeafType::Kind::kFloat ? 31 : 63);
}

}  // namespace

std::size_t width_of(LeafType type) {
  using enum LeafType::Kind;
  return type.kind == kBoolean ? 1 : type.kind == kFloat || type.kind == kDate ? 4 : 8;
}

NumberBounds::NumberBounds(LeafType type)
    : type_(type), sign_(sign_of(type)), negative_flip_(is_real(type) ? sign_ | (sign_ - 1) : sign_) {}

void NumberBounds::put_into(Statistics& statistics) const {
  if (least_ > greatest_) return;
  std::uint64_t least = value_of(least_);
  std::uint64_t greatest = value_of(greatest_);
  if (is_real(type_)) {
    // Readers that take NaN for the greatest number would skip it by any bounds.
    if (std::isnan(real_of(type_, least)) || std::isnan(real_of(type_, greatest))) return;
    // The format asks for bounds that take in both zeros.
    if (real_of(type_, least) == 0) least = sign_;
    if (real_of(type_, greatest) == 0) greatest = 0;
  }
  statistics.__set_least({reinterpret_cast<const char*>(&least), width_of(type_)});
  statistics.__set_greatest({reinterpret_cast<const char*>(&greatest), width_of(type_)});
  statistics.__set_is_least_exact(true);
  statistics.__set_is_greatest_exact(true);
}

void ByteBounds::add(std::string_view value) {
  const auto less = [&](std::string_view a, std::string_view b) {
    if (type_.kind != LeafType::Kind::kWideDecimal || a[0] == b[0]) return a < b;
    return static_cast<std::int8_t>(a[0]) < static_cast<std::int8_t>(b[0]);
  };
  value = value.substr(0, kLongestBound + 1);
  if (is_empty_ || less(value, least_)) least_ = value;
  if (is_empty_ || less(greatest_, value)) greatest_ = value;
  is_empty_ = false;
}

// A long value gives way to a short one beyond it, which for text must still be UTF-8.
void ByteBounds::put_into(Statistics& statistics) const {
  if (is_empty_ || type_.kind == LeafType::Kind::kJson) return;
  const bool is_text = type_.kind == LeafType::Kind::kText;
  const auto continues_character = [&](char byte) { return is_text && (byte & 0xC0) == 0x80; };
  const auto shortened = [&](const std::string& value) {
    std::size_t size = kLongestBound;
    while (size > 0 && size < value.size() && continues_character(value[size])) --size;
    return value.substr(0, size);
  };
  std::string greatest = shortened(greatest_);
  const bool is_exact = greatest == greatest_;
  if (!is_exact) {
    // Raising the last byte of a character gives the next character, unless that needs a carry.
    const auto can_rise = [&](std::size_t at) {
      const auto byte = static_cast<std::uint8_t>(greatest_[at]);
      return is_text ? byte != 0x7F && byte < 0xBF && !continues_character(greatest_[at + 1]) : byte != 0xFF;
    };
    while (!greatest.empty() && !can_rise(greatest.size() - 1)) greatest.pop_back();
    if (greatest.empty()) return;
    greatest.back() = static_cast<char>(static_cast<std::uint8_t>(greatest.back()) + 1);
  }
  statistics.__set_least(shortened(least_));
  statistics.__set_greatest(greatest);
  statistics.__set_is_least_exact(statistics.least == least_);
  statistics.__set_is_greatest_exact(is_exact);
}

}  // namespace rankfold::parquet::writing
