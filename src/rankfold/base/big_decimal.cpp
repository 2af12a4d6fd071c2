#include "rankfold/base/big_decimal.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <cstdlib>
#include <iterator>
#include <utility>
#include <vector>

#include "rankfold/base/bytes.h"
#include "rankfold/base/error.h"

namespace rankfold {
namespace {

namespace mp = boost::multiprecision;

// Up to 512 bits need no allocation.
using BigInteger = mp::number<mp::cpp_int_backend<512>, mp::et_off>;

// Keeps a sum of two within 128 bits.
constexpr int kNearBits = 126;

int bits_of(__int128_t value) {
  const Uint128 magnitude = value < 0 ? 0 - static_cast<Uint128>(value) : static_cast<Uint128>(value);
  const auto high = static_cast<std::uint64_t>(magnitude >> 64);
  return high != 0 ? 128 - std::countl_zero(high)
                   : 64 - std::countl_zero(static_cast<std::uint64_t>(magnitude));
}

int bits_of(const BigInteger& magnitude) { return static_cast<int>(mp::msb(magnitude)) + 1; }

// The coefficient that `number` has at an exponent that is not above its own.
std::optional<__int128_t> near_coefficient(const Decimal& number, int exponent) {
  const int shift = number.exponent - exponent;
  if (shift >= Decimal::kMaxDigits) return std::nullopt;
  const auto scale = static_cast<__int128_t>(power_of_ten(shift));
  if (bits_of(number.coefficient) + bits_of(scale) > kNearBits) return std::nullopt;
  return number.coefficient * scale;
}

void scale_up(BigInteger& value, int power) {
  if (power <= 0) return;
  value *= power <= Decimal::kMaxDigits ? BigInteger(power_of_ten(power))
                                        : mp::pow(BigInteger(10), static_cast<unsigned>(power));
}

// Boost's str() draws a false warning from GCC 12.
std::string digits_of(BigInteger magnitude) {
  constexpr std::uint64_t kLimb = 1'000'000'000'000'000'000;
  std::vector<std::uint64_t> limbs;
  for (; !magnitude.is_zero(); magnitude /= kLimb) limbs.push_back(mp::integer_modulus(magnitude, kLimb));
  std::string digits;
  for (; !limbs.empty(); limbs.pop_back()) digits += fmt::format("{:018}", limbs.back());
  return digits;
}

// The floor of a positive quotient times 2^shift, and whether that is all of it.
std::pair<Uint128, bool> divide_shifted(BigInteger dividend, BigInteger divisor, int shift) {
  (shift >= 0 ? dividend : divisor) <<= static_cast<unsigned>(std::abs(shift));
  BigInteger quotient;
  BigInteger remainder;
  mp::divide_qr(dividend, divisor, quotient, remainder);
  return {static_cast<Uint128>(quotient), remainder.is_zero()};
}

// `bits` has several more than a double, and its last stands for whatever was cut off. So the conversion to
// double is the only rounding.
double round_bits(std::uint64_t bits, bool is_exact, int exponent) {
  return static_cast<double>(std::ldexp(static_cast<long double>(bits | (is_exact ? 0 : 1)), exponent));
}

}  // namespace

struct BigDecimal::Long {
  static Long of(const Decimal& number) { return {BigInteger(number.coefficient), number.exponent}; }

  // Gives both the lower of their exponents.
  void align(Long& other) {
    const int lowest = std::min(exponent, other.exponent);
    scale_up(coefficient, std::exchange(exponent, lowest) - lowest);
    scale_up(other.coefficient, std::exchange(other.exponent, lowest) - lowest);
  }
  void add(Long other) {
    if (other.coefficient.is_zero()) return;
    align(other);
    coefficient += other.coefficient;
  }

  BigInteger coefficient;
  int exponent = 0;
};

void BigDecimal::Delete::operator()(Long* number) const { delete number; }

BigDecimal::BigDecimal(Long number) : rest_(new Long(std::move(number))) {}

void BigDecimal::add_to_rest(Long term) {
  rest_ ? rest_->add(std::move(term)) : rest_.reset(new Long(std::move(term)));
}

BigDecimal::Long BigDecimal::whole() const {
  if (!rest_) return Long::of(near_);
  Long sum = *rest_;
  sum.add(Long::of(near_));
  return sum;
}

BigDecimal& BigDecimal::add_unaligned(const Decimal& term) {
  if (term.coefficient == 0) return *this;
  const int lowest = std::min(near_.exponent, term.exponent);
  const std::optional<__int128_t> own = near_coefficient(near_, lowest);
  const std::optional<__int128_t> other = near_coefficient(term, lowest);
  if (own && other) {
    near_ = {.coefficient = *own + *other, .exponent = lowest};
  } else {
    if (near_.coefficient != 0) add_to_rest(Long::of(near_));
    near_ = term;
  }
  return *this;
}

BigDecimal& BigDecimal::operator+=(const BigDecimal& other) {
  if (other.rest_) add_to_rest(*other.rest_);
  return *this += other.near_;
}

BigDecimal operator*(const BigDecimal& left, const BigDecimal& right) {
  if (!left.rest_ && !right.rest_ &&
      bits_of(left.near_.coefficient) + bits_of(right.near_.coefficient) <= kNearBits) {
    return BigDecimal(Decimal{.coefficient = left.near_.coefficient * right.near_.coefficient,
                              .exponent = left.near_.exponent + right.near_.exponent});
  }
  BigDecimal::Long product = left.whole();
  const BigDecimal::Long factor = right.whole();
  product.coefficient *= factor.coefficient;
  product.exponent += factor.exponent;
  return BigDecimal(std::move(product));
}

BigDecimal operator-(BigDecimal left, const BigDecimal& right) {
  left += right * BigDecimal(Decimal{.coefficient = -1});
  return left;
}

int BigDecimal::sign() const {
  if (rest_) return whole().coefficient.sign();
  return (near_.coefficient > 0 ? 1 : 0) - (near_.coefficient < 0 ? 1 : 0);
}

Decimal BigDecimal::to_decimal() const {
  if (!rest_ && bits_of(near_.coefficient) <= kNearBits) return near_;
  Long number = whole();
  if (number.coefficient.is_zero()) return {};
  for (; number.coefficient % 10 == 0; ++number.exponent) number.coefficient /= 10;
  if (mp::abs(number.coefficient) >= BigInteger(power_of_ten(Decimal::kMaxDigits))) {
    throw Error(fmt::format("the sum {} has more than {} digits. Round its terms.", to_string(),
                            Decimal::kMaxDigits));
  }
  const auto magnitude = static_cast<__int128_t>(static_cast<Uint128>(mp::abs(number.coefficient)));
  return {.coefficient = number.coefficient.sign() * magnitude, .exponent = number.exponent};
}

std::string BigDecimal::to_string() const {
  if (!rest_ && bits_of(near_.coefficient) <= kNearBits) return near_.to_string();
  const Long number = whole();
  return digits_to_string(number.coefficient.sign() < 0, digits_of(mp::abs(number.coefficient)),
                          number.exponent);
}

double nearest_quotient(const BigDecimal& dividend, const BigDecimal& divisor) {
  BigDecimal::Long top = dividend.whole();
  BigDecimal::Long bottom = divisor.whole();
  const int sign = top.coefficient.sign();
  if (sign == 0) return 0;
  top.coefficient = mp::abs(top.coefficient);
  top.align(bottom);
  const int shift = 62 - bits_of(top.coefficient) + bits_of(bottom.coefficient);
  const auto [quotient, is_exact] =
      divide_shifted(std::move(top.coefficient), std::move(bottom.coefficient), shift);
  return sign * round_bits(static_cast<std::uint64_t>(quotient), is_exact, -shift);
}

double nearest_root(const BigDecimal& dividend, const BigDecimal& divisor) {
  BigDecimal::Long top = dividend.whole();
  BigDecimal::Long bottom = divisor.whole();
  if (top.coefficient.is_zero()) return 0;
  top.align(bottom);
  const int shift = (120 - bits_of(top.coefficient) + bits_of(bottom.coefficient)) / 2;
  const auto [square, is_exact] =
      divide_shifted(std::move(top.coefficient), std::move(bottom.coefficient), 2 * shift);
  auto root = static_cast<std::uint64_t>(std::sqrt(static_cast<long double>(square)));
  while (Uint128{root} * root > square) --root;
  while (Uint128{root + 1} * (root + 1) <= square) ++root;
  return round_bits(root, is_exact && Uint128{root} * root == square, -shift);
}

std::size_t BigDecimal::bytes_of_rest() const {
  return sizeof(Long) + (2 * sizeof(mp::limb_type) * rest_->coefficient.backend().size());
}

// The rest is the number of its words, which is negative if it is, then its exponent and its words.
char* BigDecimal::put(char* out) const {
  out = store(store(out, near_.coefficient), near_.exponent);
  if (!rest_) return store(out, std::int32_t{0});
  std::vector<std::uint64_t> words;
  mp::export_bits(rest_->coefficient, std::back_inserter(words), 64);
  out = store(out, static_cast<std::int32_t>(words.size()) * (rest_->coefficient.sign() < 0 ? -1 : 1));
  out = store(out, std::int32_t{rest_->exponent});
  for (const std::uint64_t word : words) out = store(out, word);
  return out;
}

BigDecimal BigDecimal::get(const char* in) {
  BigDecimal number(
      Decimal{.coefficient = load<__int128_t>(in), .exponent = load<std::int32_t>(in + sizeof(__int128_t))});
  const auto count = load<std::int32_t>(in + kEncodedHead - sizeof(std::int32_t));
  if (count == 0) return number;
  Long rest{BigInteger(), load<std::int32_t>(in + kEncodedHead)};
  std::vector<std::uint64_t> words(static_cast<std::size_t>(std::abs(count)));
  std::memcpy(words.data(), in + kEncodedHead + sizeof(std::int32_t), words.size() * sizeof(std::uint64_t));
  mp::import_bits(rest.coefficient, words.begin(), words.end(), 64);
  if (count < 0) rest.coefficient = -rest.coefficient;
  number.add_to_rest(std::move(rest));
  return number;
}

}  // namespace rankfold
