// Decimal numbers of any length, for exact sums and the statistics that come of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "rankfold/base/decimal.h"

namespace rankfold {

// Nothing overflows or is rounded. A number takes memory of its own only once it outgrows 128 bits.
class BigDecimal {
 public:
  BigDecimal() = default;
  explicit BigDecimal(const Decimal& number) : near_(number) {}

  // Adds the term only if that takes one addition, and says whether it did.
  bool add_if_aligned(const Decimal& term) {
    __int128_t sum = 0;
    if (term.exponent != near_.exponent || __builtin_add_overflow(near_.coefficient, term.coefficient, &sum))
      return false;
    near_.coefficient = sum;
    return true;
  }
  BigDecimal& operator+=(const Decimal& term) { return add_if_aligned(term) ? *this : add_unaligned(term); }
  BigDecimal& operator+=(const BigDecimal& other);
  friend BigDecimal operator*(const BigDecimal& left, const BigDecimal& right);
  friend BigDecimal operator-(BigDecimal left, const BigDecimal& right);

  // -1, 0 or 1.
  int sign() const;
  // The number, if it is held as one Decimal, which may then have 39 digits.
  const Decimal* as_decimal() const { return rest_ ? nullptr : &near_; }
  // Throws Error if it has more digits than a Decimal.
  Decimal to_decimal() const;
  // As Decimal::to_string().
  std::string to_string() const;

  // The doubles nearest to the exact quotient and to its square root, which may be infinite. The divisor is
  // positive.
  friend double nearest_quotient(const BigDecimal& dividend, const BigDecimal& divisor);
  friend double nearest_root(const BigDecimal& dividend, const BigDecimal& divisor);

  std::size_t heap_bytes() const { return rest_ ? bytes_of_rest() : 0; }
  std::size_t encoded_bound() const { return kEncodedHead + heap_bytes(); }
  // Returns the end. The bytes mark their own.
  char* put(char* out) const;
  static BigDecimal get(const char* in);

 private:
  static constexpr std::size_t kEncodedHead = sizeof(__int128_t) + (2 * sizeof(std::int32_t));

  struct Long;
  struct Delete {
    void operator()(Long* number) const;
  };

  explicit BigDecimal(Long number);
  BigDecimal& add_unaligned(const Decimal& term);
  void add_to_rest(Long term);
  Long whole() const;
  std::size_t bytes_of_rest() const;

  // The number is the sum of these.
  Decimal near_;
  std::unique_ptr<Long, Delete> rest_;
};

}  // namespace rankfold
