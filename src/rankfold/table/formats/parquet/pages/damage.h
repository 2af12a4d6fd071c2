// What the parts of the reader throw. The table adds the file and the column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "rankfold/base/bytes.h"

namespace rankfold::parquet::reading {

// The file contradicts the format or itself.
class Damage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The pages in hand would take more than the budget allows.
struct Shortage : std::exception {
  explicit Shortage(std::size_t needed) : bytes(needed) {}
  std::size_t bytes;
};

// A row is longer than the budget allows. `row` counts from the start of its group.
struct LongRow : std::exception {
  LongRow(std::uint64_t number, std::size_t length) : row(number), bytes(length) {}
  std::uint64_t row;
  std::size_t bytes;
};

inline void expect(bool holds, const char* otherwise) {
  if (!holds) [[unlikely]]
    throw Damage(otherwise);
}

// Thrift puts any number into an enum, and it is undefined to load one that the enum lacks.
template <class Enum>
std::int32_t code_of(const Enum& member) {
  static_assert(sizeof member == sizeof(std::int32_t));
  return load<std::int32_t>(reinterpret_cast<const char*>(&member));
}

}  // namespace rankfold::parquet::reading
