// One --where test: COLUMN OP VALUE.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "rankfold/base/decimal.h"
#include "rankfold/table/columns.h"
#include "rankfold/table/value_reader.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace rankfold {

class Condition {
 public:
  // `times` reads a value that is a time. Throws UsageError.
  explicit Condition(std::string_view text, const TimeReader& times = plain_times());

  const std::string& column() const { return column_; }

  // Throws UsageError if the value is one of these columns of the file, for then it was hardly meant as text.
  void refuse_column_as_value(std::string_view path, std::span<const std::string> names) const;
  // For a column that is known to hold times: a time in quotes is then one too.
  void expect_times() { compares_times_ = time_.has_value(); }
  // For a column that holds this part of each time.
  void expect_part(TimePart part) {
    compares_times_ = time_ && part.is_a_time();
    compares_starts_ = utc_.starts_with(value_);
  }

  // Throws BadRecord if the cell must be a number or time for the test to have an answer, and is not.
  bool holds(std::string_view cell, const ValueReader& values) const;

 private:
  enum Outcome : std::uint8_t { kLess = 1, kEqual = 2, kGreater = 4 };

  bool tests_order() const { return accepted_ != kEqual && accepted_ != (kLess | kGreater); }
  bool accepts(std::weak_ordering order) const;
  bool holds_for_non_number(NumberStatus status, std::string_view cell) const;
  bool holds_for_time(std::string_view cell, const ValueReader& values) const;

  std::string text_;
  std::string column_;
  std::string value_;
  unsigned accepted_ = 0;  // A set of Outcomes. A match of the pattern is kEqual.
  bool is_quoted_ = false;
  bool compares_times_ = false;
  bool compares_starts_ =
      false;  // Cells and value are starts of times in UTC, which order as their bytes do.
  std::optional<Decimal> number_;
  std::optional<Instant> time_;  // Only in a test of order.
  std::string utc_;              // Its text, if it is a whole second.
  std::shared_ptr<const re2::RE2> pattern_;
};

}  // namespace rankfold
