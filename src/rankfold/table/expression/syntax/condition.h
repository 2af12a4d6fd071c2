// The syntax of one --where test: COLUMN OP VALUE.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "rankfold/base/decimal.h"
#include "rankfold/table/columns.h"
#include "rankfold/table/value_reader.h"

namespace rankfold::expression {

// How one value stands to another. A comparison is the set of those that it accepts.
enum Order : std::uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnequal = kLess | kGreater };

constexpr bool tests_order(unsigned accepted) { return accepted != kEqual && accepted != kUnequal; }

struct Condition {
  // `times` reads a value that is a time. Throws UsageError.
  explicit Condition(std::string_view test, const TimeReader& times = plain_times());

  // Throws UsageError if the value is one of these columns of the file, for then it was hardly meant as text.
  void refuse_column_as_value(std::string_view path, std::span<const std::string> names) const;

  std::string text;
  std::string column;
  std::string_view sign;
  std::string value;
  unsigned accepted = 0;  // A match of a pattern is kEqual.
  bool is_pattern = false;
  bool is_quoted = false;
  std::optional<Decimal> number;
  std::optional<Instant> time;  // Only in a test of order.
};

}  // namespace rankfold::expression
