// Ids that are integers, written the one way that prints back the same: 7, but not 07 or +7.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "rankfold/base/bytes.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/numbers.h"

namespace rankfold {

inline constexpr std::uint64_t kNotSmallInteger = kNotDigits;

inline bool is_integer_id(std::string_view id) {
  return !id.empty() && count_leading_digits(id) == id.size() && (id[0] != '0' || id.size() == 1);
}

// A matrix's index is a number, which may be written as 07 or +7.
inline std::string_view plain_index(std::string_view index) {
  if (index.starts_with('+')) index.remove_prefix(1);
  while (index.size() > 1 && index[0] == '0') index.remove_prefix(1);
  return index;
}

// The value of an integer id of up to ten digits, or kNotSmallInteger.
inline std::uint64_t small_integer(std::string_view id) {
  if (id.size() > 10 || !is_integer_id(id)) return kNotSmallInteger;
  std::uint64_t value = 0;
  for (const char digit : id) value = (value * 10) + static_cast<unsigned>(digit - '0');
  return value;
}

// The same for an id that is followed by readable bytes: eight digits at a time, with no branch on each.
inline std::uint64_t small_integer_padded(const char* id, std::size_t size) {
  if (size - 1 >= 8) [[unlikely]] {
    return small_integer({id, size});
  }
  const std::uint64_t value = read_eight_digits(id, size);
  return id[0] != '0' || size == 1 ? value : kNotSmallInteger;
}

// The same for a cell, which is read as padded wherever that is safe.
inline std::uint64_t small_integer_of_cell(std::string_view cell) {
  return may_read_past(cell.data(), 8) ? small_integer_padded(opaque(cell.data()), cell.size())
                                       : small_integer(cell);
}

}  // namespace rankfold
