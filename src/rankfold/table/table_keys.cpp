#include "rankfold/table/table_keys.h"

#include <fmt/core.h>

#include "rankfold/text/ascii.h"

namespace rankfold {

std::uint64_t whole_weight(const Row& row, std::size_t column) {
  constexpr __int128_t kMost = ~std::uint64_t{0};
  const auto [digits, scale] = row.number(column).value_or(Decimal());
  auto value = digits;
  auto exponent = scale;
  for (; exponent < 0 && value % 10 == 0; ++exponent) value /= 10;
  for (; exponent > 0 && value >= 0 && value <= kMost; --exponent) value *= 10;
  if (exponent != 0 || value < 0 || value > kMost) {
    throw BadRecord(fmt::format("the weight {} in column {} is not a whole number from 0 to 2^64 - 1",
                                excerpt(row[column]), row.shape().names[column]),
                    "Leave out --approx, fix the line");
  }
  return static_cast<std::uint64_t>(value);
}

}  // namespace rankfold
