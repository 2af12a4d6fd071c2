#include "rankfold/table/keys/table_keys.h"

#include <fmt/core.h>

#include "rankfold/text/ascii.h"

namespace rankfold {

std::uint64_t whole_weight(const Row& row, std::size_t column) {
  const Decimal weight = row.number(column).value_or(Decimal());
  const __int128_t value = weight.to_integer().value_or(-1);
  if (value < 0 || value > ~std::uint64_t{0}) {
    throw BadRecord(fmt::format("the weight {} in column {} is not a whole number from 0 to 2^64 - 1",
                                excerpt(weight.to_string()), row.shape().names[column]),
                    "Leave out --approx, fix the line");
  }
  return static_cast<std::uint64_t>(value);
}

}  // namespace rankfold
