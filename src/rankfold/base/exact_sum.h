// A sum of doubles that does not depend on the order of its terms, so that a job's result is the same at
// any rank count. Nothing is rounded until value().
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace rankfold {

class ExactSum {
 public:
  ExactSum() = default;
  explicit ExactSum(double term) { *this += term; }

  ExactSum& operator+=(double term);
  ExactSum& operator+=(const ExactSum& other);
  friend ExactSum operator+(ExactSum left, const ExactSum& right) { return left += right; }

  // The double nearest to the sum, ties to even. Infinite and NaN terms count as they do in IEEE 754.
  // Throws Error if the terms are finite and their sum is too large for a double.
  double value() const;

  // Doubles span 2098 bits; the rest holds the carries of 2^64 terms and the sign.
  static constexpr std::size_t kWords = 34;
  // A form in which up to 2^32 sums can be added element by element, as MPI does.
  static constexpr std::size_t kDigits = (2 * kWords) + 2;
  std::array<std::uint64_t, kDigits> digits() const;
  static ExactSum from_digits(std::span<const std::uint64_t, kDigits> digits);

 private:
  // A two's complement integer, lowest word first, in units of the smallest double.
  std::array<std::uint64_t, kWords> words_{};
  // The sum of the terms that are infinite or NaN.
  double special_ = 0;
};

}  // namespace rankfold
