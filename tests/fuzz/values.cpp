// Numbers and times read back from their printed form, and --where takes or refuses any text.
#include <cstdlib>

#include "rankfold/base/decimal_sum.h"
#include "rankfold/base/error.h"
#include "rankfold/table/columns.h"
#include "rankfold/table/expression/syntax/condition.h"
#include "rankfold/text/times/times.h"

namespace rankfold {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void check_numbers(std::string_view first, std::string_view second, NumberStyle style) {
  Decimal left;
  Decimal right;
  if (read_number(first, style, left) != NumberStatus::kNumber) return;
  require(plain_number(left.to_string()).value_or(left) == left &&
          DecimalSum(left).to_string() == left.to_string());
  if (read_number(second, style, right) != NumberStatus::kNumber) return;
  std::string left_key(Decimal::kKeyBound, ' ');
  std::string right_key(Decimal::kKeyBound, ' ');
  left_key.resize(static_cast<std::size_t>(left.put_key(left_key.data()) - left_key.data()));
  right_key.resize(static_cast<std::size_t>(right.put_key(right_key.data()) - right_key.data()));
  const char* in = left_key.data();
  require(Decimal::take_key(in) == left);
  require((left_key <=> right_key) == (left <=> right));
  const Decimal negated{.coefficient = -right.coefficient, .exponent = right.exponent};
  require((DecimalSum(right) + DecimalSum(left) + DecimalSum(negated)).to_decimal() == left);
}

void check_time(std::string_view text, const char* pattern) {
  UtcText first{};
  UtcText second{};
  const std::string_view utc = TimeReader(pattern).to_utc(text, first);
  require(TimeReader().to_utc(std::string(utc) + ' ', second) == utc);
}

}  // namespace
}  // namespace rankfold

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace rankfold;
  const std::string_view text(data, size);
  const std::string_view first = text.substr(0, text.find('\n'));
  const std::string_view second = text.substr(first.size() < size ? first.size() + 1 : size);
  check_time(first, "");
  check_time(first, "%d/%m/%Y %H:%M:%S.%f %z");
  try {
    check_numbers(first, second, {.mark = size % 2 == 0 ? '.' : ','});
    parse_column(expression::Condition(first).column, {});
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
  return 0;
}
