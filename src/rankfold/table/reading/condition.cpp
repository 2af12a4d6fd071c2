#include "rankfold/table/reading/condition.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

#include "rankfold/base/error.h"
#include "rankfold/table/columns.h"
#include "rankfold/text/ascii.h"

namespace rankfold {

Condition::Condition(std::string_view text, const TimeReader& times) : text_(text) {
  constexpr unsigned kUnequal = kLess | kGreater;
  constexpr std::array<std::pair<std::string_view, unsigned>, 12> kOperators = {{{"<=", kLess | kEqual},
                                                                                 {">=", kGreater | kEqual},
                                                                                 {"!=", kUnequal},
                                                                                 {"<>", kUnequal},
                                                                                 {"!~", kUnequal},
                                                                                 {"==", kEqual},
                                                                                 {"=~", kEqual},
                                                                                 {"=>", 0},
                                                                                 {"=", kEqual},
                                                                                 {"<", kLess},
                                                                                 {">", kGreater},
                                                                                 {"~", kEqual}}};
  const auto fail = [&](std::string_view message) {
    throw UsageError(fmt::format("the test {} {}", excerpt(text), message));
  };

  const std::size_t at = std::min(find_unquoted(text, "=!<>~"), text.size());
  std::string_view value = text.substr(at);
  const auto* found =
      std::ranges::find_if(kOperators, [&](const auto& entry) { return consume(value, entry.first); });
  column_ = column_name(text.substr(0, at));
  if (found == kOperators.end() || found->second == 0 || column_.empty()) {
    fail("is not COLUMN OP VALUE. Use one of = != < <= > >= ~ !~, and put the whole test in quotes.");
  }
  accepted_ = found->second;
  value = trim(value);
  is_quoted_ = value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0];
  value_ = is_quoted_ ? value.substr(1, value.size() - 2) : value;

  if (found->first.ends_with('~')) {
    pattern_ = std::make_shared<re2::RE2>(value_, re2::RE2::Quiet);
    if (!pattern_->ok())
      fail(fmt::format("has a bad regular expression: {}. Use RE2's syntax.", pattern_->error()));
    return;
  }
  if (tests_order() && !plain_number(value_)) time_ = times.read(value_);
  if (time_ && time_->nanoseconds == 0) utc_ = time_->to_string();
  if (is_quoted_) return;
  compares_times_ = time_.has_value();
  number_ = plain_number(value);
  // As text, each of these would give a plausible and wrong result.
  if (re2::RE2::PartialMatch(value_, R"((?i)( and | or |&&|\|\|).*[=<>~]|^[-+.\d]+ *[,;&|].*[=<>~])")) {
    fail(
        "holds several tests. Repeat the option for \"and\", use ~ 'a|b' for \"or\", or put the value in "
        "quotes.");
  }
  if (number_ || time_) return;
  if (tests_order() && re2::RE2::FullMatch(value_, R"(\d{1,4}[-/]\d\d?[-/]\d{1,4}([ T:].*)?)")) {
    fail(
        "has a date that is ambiguous or does not exist. Write it like 2004-05-29T06:20:10Z or 2004-05-29, "
        "or in "
        "quotes as text.");
  }
  Decimal number;
  const NumberStatus status = read_number(value, {}, number);
  if (status == NumberStatus::kAmbiguous)
    fail("has an ambiguous number. Write it like 1234 or 1.234, or in quotes as text.");
  // Spaces between digits are as likely to be a phone number's, unless order is asked for.
  if (status == NumberStatus::kNumber && (tests_order() || value.find(',') != std::string_view::npos)) {
    number_ = number;
  } else if (tests_order() && re2::RE2::FullMatch(value_, R"([-+$€£]?[\d.,_]*\d *[[:alpha:]%]*)")) {
    fail("has a value that is nearly a number. Write it in plain digits, or in quotes as text.");
  }
}

void Condition::refuse_column_as_value(std::string_view path, std::span<const std::string> names) const {
  if (is_quoted_ || pattern_ || number_ || time_ || value_.empty() ||
      !has_columns(names, std::span(&value_, 1)))
    return;
  const std::string_view start = std::string_view(text_).substr(0, text_.rfind(value_));
  throw UsageError(
      fmt::format("{}: the test {} has the column {} as its value, but a test cannot compare two columns. If "
                  "you mean the "
                  "text, write '{}\"{}\"'. To compare columns, use filter() in a job of your own.",
                  path, excerpt(text_), value_, start, value_));
}

bool Condition::accepts(std::weak_ordering order) const {
  if (std::is_eq(order)) return (accepted_ & kEqual) != 0;
  return (accepted_ & (std::is_lt(order) ? kLess : kGreater)) != 0;
}

bool Condition::holds(std::string_view cell, const ValueReader& values) const {
  if (pattern_) return re2::RE2::PartialMatch({cell.data(), cell.size()}, *pattern_) == (accepted_ == kEqual);
  if (compares_times_) return holds_for_time(cell, values);
  if (!number_) return accepted_ == kEqual ? cell == value_ : accepts(cell <=> value_);
  Decimal number;
  const NumberStatus status = values.read_number(cell, number);
  return status == NumberStatus::kNumber ? accepts(number <=> *number_) : holds_for_non_number(status, cell);
}

bool Condition::holds_for_time(std::string_view cell, const ValueReader& values) const {
  if (compares_starts_ && cell.size() == value_.size()) return accepts(cell <=> value_);
  if (!utc_.empty() && values.times->are_utc(&cell, 0, 1)) return accepts(cell <=> utc_);
  const std::optional<Instant> time = values.read_time(cell);
  return time && time_ && accepts(*time <=> *time_);
}

// Text is unequal to every number, but neither less nor greater.
bool Condition::holds_for_non_number(NumberStatus status, std::string_view cell) const {
  if (status == NumberStatus::kEmpty) return false;
  const auto equal_with = [&](char mark) {
    Decimal number;
    return read_number(cell, {.mark = mark, .stated = true}, number) == NumberStatus::kNumber &&
           number == number_;
  };
  if (tests_order() || (status == NumberStatus::kAmbiguous && (equal_with('.') || equal_with(',')))) {
    throw_bad_number(status, cell, column_);
  }
  return accepted_ != kEqual;
}

}  // namespace rankfold
