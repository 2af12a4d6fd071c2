#include "rankfold/table/expression/syntax/condition.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "rankfold/base/error.h"
#include "rankfold/table/expression/syntax/syntax.h"
#include "rankfold/text/ascii.h"

namespace rankfold::expression {

Condition::Condition(std::string_view test, const TimeReader& times) : text(test) {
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

  const std::size_t at = std::min(find_unquoted(test, "=!<>~"), test.size());
  std::string_view rest = test.substr(at);
  const auto* found =
      std::ranges::find_if(kOperators, [&](const auto& entry) { return consume(rest, entry.first); });
  column = column_name(test.substr(0, at));
  if (found == kOperators.end() || found->second == 0 || column.empty()) {
    fail("is not COLUMN OP VALUE. Use one of = != < <= > >= ~ !~, and put the whole test in quotes.");
  }
  std::tie(sign, accepted) = *found;
  rest = trim(rest);
  is_quoted = rest.size() > 1 && (rest[0] == '"' || rest[0] == '\'') && rest.back() == rest[0];
  value = is_quoted ? rest.substr(1, rest.size() - 2) : rest;

  is_pattern = sign.ends_with('~');
  if (is_pattern) {
    if (const re2::RE2 pattern(value, re2::RE2::Quiet); !pattern.ok())
      fail(fmt::format("has a bad regular expression: {}. Use RE2's syntax.", pattern.error()));
    return;
  }
  if (tests_order(accepted) && !plain_number(value)) time = times.read(value);
  if (is_quoted) return;
  number = plain_number(value);
  // As text, each of these would give a plausible and wrong result.
  if (re2::RE2::PartialMatch(value, R"((?i)( and | or |&&|\|\|).*[=<>~]|^[-+.\d]+ *[,;&|].*[=<>~])")) {
    fail("holds several tests. Repeat the option for \"and\", use --filter, or put the value in quotes.");
  }
  if (number || time) return;
  if (tests_order(accepted) && re2::RE2::FullMatch(value, R"(\d{1,4}[-/]\d\d?[-/]\d{1,4}([ T:].*)?)")) {
    fail(
        "has a date that is ambiguous or does not exist. Write it like 2004-05-29T06:20:10Z or 2004-05-29, "
        "or in "
        "quotes as text.");
  }
  Decimal spelled;
  const NumberStatus status = read_number(value, {}, spelled);
  if (status == NumberStatus::kAmbiguous)
    fail("has an ambiguous number. Write it like 1234 or 1.234, or in quotes as text.");
  // Spaces between digits are as likely to be a phone number's, unless order is asked for.
  if (status == NumberStatus::kNumber &&
      (tests_order(accepted) || value.find(',') != std::string_view::npos)) {
    number = spelled;
  } else if (tests_order(accepted) && re2::RE2::FullMatch(value, R"([-+$€£]?[\d.,_]*\d *[[:alpha:]%]*)")) {
    fail("has a value that is nearly a number. Write it in plain digits, or in quotes as text.");
  }
}

void Condition::refuse_column_as_value(std::string_view path, std::span<const std::string> names) const {
  if (is_quoted || is_pattern || number || time || value.empty() || !has_columns(names, std::span(&value, 1)))
    return;
  const std::string_view start = std::string_view(text).substr(0, text.rfind(value));
  throw UsageError(
      fmt::format("{}: the test {} has the column {} as its value. To compare two columns, write --filter "
                  "'{} {} {}'. If you mean the text, write '{}\"{}\"'.",
                  path, excerpt(text), value, spelled_name(column), sign, spelled_name(value), start, value));
}

}  // namespace rankfold::expression
