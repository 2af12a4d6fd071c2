// One --where test: COLUMN OP VALUE.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "rankfold/base/decimal.h"
#include "rankfold/text/numbers.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace rankfold {

class Condition {
 public:
  // Throws UsageError.
  explicit Condition(std::string_view text);

  const std::string& column() const { return column_; }

  // Throws BadRecord if the cell must be a number for the test to have an answer, and is not.
  bool holds(std::string_view cell, NumberStyle style) const;

 private:
  enum Outcome : std::uint8_t { kLess = 1, kEqual = 2, kGreater = 4 };

  bool tests_order() const { return accepted_ != kEqual && accepted_ != (kLess | kGreater); }
  bool accepts(std::weak_ordering order) const;
  bool holds_for_non_number(NumberStatus status, std::string_view cell) const;

  std::string column_;
  std::string value_;
  unsigned accepted_ = 0;  // A set of Outcomes. A match of the pattern is kEqual.
  std::optional<Decimal> number_;
  std::shared_ptr<const re2::RE2> pattern_;
};

}  // namespace rankfold
