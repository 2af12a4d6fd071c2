// Comparisons, between and in, and the tests of --where.
#include <algorithm>
#include <array>

#include "rankfold/table/expression/functions/functions.h"
#include "rankfold/table/expression/functions/operations.h"
#include "rankfold/table/expression/values/conversions.h"
#include "rankfold/table/expression/values/input.h"
#include "rankfold/table/expression/values/mapped.h"
#include "rankfold/text/times/plain_times.h"

namespace rankfold::expression {
namespace {

using enum CellType;

bool accepts(unsigned accepted, int order) { return ((accepted >> (order + 1)) & 1) != 0; }

unsigned mirrored(unsigned accepted) {
  return (accepted & kEqual) | ((accepted & kLess) != 0 ? kGreater : 0) |
         ((accepted & kGreater) != 0 ? kLess : 0);
}

// Both are false unless both bounds are known.
bool is_below(const Scalar& first, const Scalar& second) {
  return first.index() != 0 && second.index() != 0 && first < second;
}
bool is_at_most(const Scalar& first, const Scalar& second) {
  return first.index() != 0 && second.index() != 0 && first <= second;
}

// The Orders in which values of these ranges may stand.
unsigned possible_orders(const Range& left, const Range& right) {
  if (!left.may_have_values || !right.may_have_values) return 0;
  const bool are_apart = is_below(left.greatest, right.least) || is_below(right.greatest, left.least);
  return (right.may_be_nan || !is_at_most(right.greatest, left.least) ? unsigned{kLess} : 0U) |
         (left.may_be_nan || !is_at_most(left.greatest, right.least) ? unsigned{kGreater} : 0U) |
         (!are_apart || (left.may_be_nan && right.may_be_nan) ? unsigned{kEqual} : 0U);
}

// Its operands hold their values alike.
class Comparison final : public Node {
 public:
  Comparison(Node* left, unsigned accepted, Node* right)
      : Node(kBoolean, Holds::kTruths, {left, right}), accepted_(accepted) {}

  bool fails_with_operands() const override { return tests_order(accepted_); }
  Range range(Forecast& forecast) override {
    const unsigned possible = possible_orders(forecast.of(*operands[0]), forecast.of(*operands[1]));
    return Forecast::of_truths((possible & ~accepted_) != 0, (possible & accepted_) != 0);
  }

 private:
  template <class OrderAt>
  void decide(RowSet rows, OrderAt order_at) {
    const unsigned accepted = accepted_;
    std::int64_t* const truths = values.integers.data();
    if (!values.has_gaps) {
      for (const std::size_t row : rows) truths[row] = accepts(accepted, order_at(row));
      return;
    }
    for (const std::size_t row : rows)
      truths[row] = values.states[row] == kValue && accepts(accepted, order_at(row));
  }

  void compute(Frame& frame, RowSet rows) override {
    gather(frame, rows);
    const Values& left = operand(0);
    const Values& right = operand(1);
    const Holds held = operands[0]->holds;
    if (held == Holds::kExact && !left.is_wide && !right.is_wide) {
      const int scale = std::max(left.scale, right.scale);
      decide(rows, [lefts = left.integers.data(), rights = right.integers.data(),
                    left_factor = kPowersOfTen[static_cast<std::size_t>(scale - left.scale)],
                    right_factor =
                        kPowersOfTen[static_cast<std::size_t>(scale - right.scale)]](std::size_t row) {
        return sign_of((__int128_t{lefts[row]} * left_factor) - (__int128_t{rights[row]} * right_factor));
      });
    } else if (held == Holds::kTimes) {
      // Without a branch, since times seldom come in order.
      decide(rows, [lefts = left.times.data(), rights = right.times.data()](std::size_t row) {
        return sign_of((2 * (lefts[row].seconds - rights[row].seconds)) +
                       sign_of(lefts[row].nanoseconds - rights[row].nanoseconds));
      });
    } else if (held == Holds::kTexts && !tests_order(accepted_)) {
      decide(rows, [&](std::size_t row) {
        return left.at<std::string_view>(row) == right.at<std::string_view>(row) ? 0 : 1;
      });
    } else {
      with_type(held, [&]<class T>() {
        decide(rows, [&](std::size_t row) { return order_of(left.at<T>(row), right.at<T>(row)); });
      });
    }
    if (values.has_gaps && !tests_order(accepted_)) excuse_other_text(rows);
  }

  template <class Integer>
  static int sign_of(Integer number) {
    return static_cast<int>(number > 0) - static_cast<int>(number < 0);
  }

  // Text that is no number or time still differs from one.
  void excuse_other_text(RowSet rows) {
    for (const std::size_t side : {0U, 1U}) {
      const Node& reader = *operands[side];
      const Node& other = *operands[1 - side];
      for (const std::size_t row : rows) {
        if (values.states[row] != reader.id || reader.values.states[row] != reader.id ||
            !reader.is_surely_unequal(row, other.values.scalar_at(other.holds, row)))
          continue;
        values.states[row] = other.values.states[row];
        values.integers[row] = accepted_ == kUnequal ? 1 : 0;
      }
    }
  }

  unsigned accepted_;
};

// Whether its operand is one of many constants.
class Membership final : public Node {
 public:
  Membership(Node* subject, std::vector<Scalar> members)
      : Node(kBoolean, Holds::kTruths, {subject}), members_(std::move(members)) {
    std::sort(members_.begin(), members_.end());
  }

  bool fails_with_operands() const override { return false; }
  Range range(Forecast& forecast) override {
    const Range& subject = forecast.of(*operands[0]);
    const auto first = std::partition_point(members_.begin(), members_.end(), [&](const Scalar& member) {
      return is_below(member, subject.least);
    });
    const bool may_hold =
        subject.may_have_values && first != members_.end() && !is_below(subject.greatest, *first);
    const bool must_hold = may_hold && is_at_most(subject.greatest, subject.least) && !subject.may_be_nan;
    return Forecast::of_truths(subject.may_have_values && !must_hold, may_hold);
  }

 private:
  template <class T>
  bool has(const T& value) const {
    using Held = std::conditional_t<std::same_as<T, std::string_view>, std::string, T>;
    const auto order = [&](const Scalar& member) { return order_of<T>(std::get<Held>(member), value); };
    const auto found = std::partition_point(members_.begin(), members_.end(),
                                            [&](const Scalar& member) { return order(member) < 0; });
    return found != members_.end() && order(*found) == 0;
  }

  void compute(Frame& frame, RowSet rows) override {
    gather(frame, rows);
    const Node& subject = *operands[0];
    with_type(subject.holds, [&]<class T>() {
      for (const std::size_t row : rows) {
        State& state = values.states[row];
        values.integers[row] = state == kValue && has(subject.values.at<T>(row));
        if (state == subject.id && subject.is_surely_unequal(row, {})) state = kValue;
      }
    });
  }

  std::vector<Scalar> members_;
};

// As numbers if both are, else as times if both are, else as bytes.
class TextOrder {
 public:
  // `times` does not note the units of Unix times, which numbers that are tried as times would confuse.
  TextOrder(const Node* left, unsigned accepted, const Node* right, const TimeReader& times)
      : sides_{left, right}, accepted_(accepted), times_(times) {}

  std::optional<bool> operator()(std::string_view left, std::string_view right) const {
    const std::optional<int> order = left == right ? 0 : order_of_texts({left, right});
    return order ? std::optional(accepts(accepted_, *order)) : std::nullopt;
  }

 private:
  // Nothing if a mark for a missing value is to be ordered against a number or time.
  std::optional<int> order_of_texts(const std::array<std::string_view, 2>& texts) const {
    using enum NumberStatus;
    if (Instant left, right;
        !times_.has_pattern() && read_plain_time(texts[0], left) && read_plain_time(texts[1], right))
      return order_of(left, right);
    std::array<Decimal, 2> numbers;
    std::array<NumberStatus, 2> statuses{};
    for (const std::size_t side : {0U, 1U}) {
      // A quoted literal is never a number.
      statuses[side] = sides_[side]->constant() != nullptr
                           ? kNotANumber
                           : sides_[side]->spelling.read_number(texts[side], numbers[side]);
    }
    if (statuses[0] == kNumber && statuses[1] == kNumber) return order_of(numbers[0], numbers[1]);
    for (const std::size_t side : {0U, 1U}) {
      const NumberStatus other = statuses[1 - side];
      if (statuses[side] == kAmbiguous && (other == kNumber || other == kAmbiguous))
        throw_bad_number(kAmbiguous, texts[side], sides_[side]->spelling.column);
      if (statuses[side] == kEmpty && tests_order(accepted_) &&
          (other == kNumber || times_.read(texts[1 - side])))
        return std::nullopt;
    }
    const std::optional<Instant> left = times_.read(texts[0]);
    const std::optional<Instant> right = left ? times_.read(texts[1]) : std::nullopt;
    return right ? order_of(*left, *right) : order_of(texts[0], texts[1]);
  }

  std::array<const Node*, 2> sides_;
  unsigned accepted_;
  const TimeReader& times_;
};

// The time that a quoted literal spells.
std::optional<Instant> time_in(const Nodes& nodes, const Node* literal) {
  const auto& text = std::get<std::string>(*literal->constant());
  return plain_number(text) ? std::nullopt : nodes.times().read(text);
}

bool is_text_literal(const Node* node) {
  return node->type == kText && node->constant() != nullptr && !node->is_null();
}

Node* compare_with_time(Nodes& nodes, Node* left, unsigned accepted, Instant time) {
  // The starts of times in UTC order as their bytes do.
  if (left->part && left->part->is_a_time()) {
    const std::string start = time.to_string().substr(0, left->part->size);
    if (time.nanoseconds == 0 && plain_times().read(start) == time)
      return nodes.make<Comparison>(left, accepted, nodes.constant(kText, start));
  }
  return nodes.make<Comparison>(as_time(nodes, left), accepted, nodes.constant(kTime, time));
}

// The two, converted so that they can be compared; or nothing if each row must show how.
std::optional<std::pair<Node*, Node*>> comparable(Nodes& nodes, Node* left, Node* right) {
  const auto is_textual = [](const Node* node) { return is_untyped(node) || node->type == kBinary; };
  if (is_textual(left) && is_textual(right)) {
    const bool is_bytes =
        left->type == kBinary || right->type == kBinary || (is_text_literal(right) && !time_in(nodes, right));
    if (!is_bytes) return std::nullopt;
  }
  if ((is_time(left) && is_number(right)) || (is_number(left) && is_time(right))) {
    throw Mistake(
        right, "a number cannot be compared with a time. Write a time in quotes, or use epoch() or year().");
  }
  const auto is_json = [](const Node* node) { return node->type == kNested; };
  const Operands both =
      unified(nodes, {is_json(left) && is_json(right) ? as_text(nodes, left) : left, right});
  return std::pair(both[0], both[1]);
}

Node* is_among(Nodes& nodes, const Operands& operands) {
  // So few are as quickly compared one by one.
  constexpr std::size_t kFewMembers = 3;
  Node* const subject = operands[0];
  Operands tests;
  std::vector<std::pair<Node*, std::vector<Scalar>>>
      lists;  // For each form in which the subject is compared.
  for (Node* const item : std::span(operands).subspan(1)) {
    const bool is_listed =
        operands.size() > kFewMembers + 1 && item->constant() != nullptr && !item->is_null();
    auto pair = is_listed ? comparable(nodes, subject, item) : std::nullopt;
    if (is_listed && !pair && is_text_literal(item) && as_input(subject) != nullptr)
      pair.emplace(as_time(nodes, subject), nodes.constant(kTime, *time_in(nodes, item)));
    // Only NaN differs from itself, and it cannot be sorted.
    if (!pair || pair->second->is_null() ||
        !std::is_eq(*pair->second->constant() <=> *pair->second->constant())) {
      tests.push_back(compare(nodes, subject, kEqual, item));
      continue;
    }
    auto list = std::ranges::find(lists, pair->first, [](const auto& entry) { return entry.first; });
    if (list == lists.end()) list = lists.insert(list, {pair->first, {}});
    list->second.push_back(*pair->second->constant());
  }
  for (auto& [form, members] : lists) tests.push_back(nodes.make<Membership>(form, std::move(members)));
  return any_of(nodes, tests);
}

Node* is_between(Nodes& nodes, const Operands& operands) {
  return all_of(nodes, {compare(nodes, operands[0], kGreater | kEqual, operands[1]),
                        compare(nodes, operands[0], kLess | kEqual, operands[2])});
}

template <unsigned kAccepted>
Node* comparison(Nodes& nodes, const Operands& operands) {
  return compare(nodes, operands[0], kAccepted, operands[1]);
}

constexpr std::array kComparisonFunctions{
    Function{"=", comparison<kEqual>},    Function{"==", comparison<kEqual>},
    Function{"!=", comparison<kUnequal>}, Function{"<>", comparison<kUnequal>},
    Function{"<", comparison<kLess>},     Function{"<=", comparison<kLess | kEqual>},
    Function{">", comparison<kGreater>},  Function{">=", comparison<kGreater | kEqual>},
    Function{"between", is_between},      Function{"in", is_among},
};

bool compares_times(const Condition& condition, Node* column) {
  if (!condition.time) return false;
  if (column->part) return column->part->is_a_time();
  const Input* const input = as_input(column);
  return !condition.is_quoted || is_time(column) || (input != nullptr && input->spells_times);
}

// For --where, NaN is missing.
Node* without_nan(Nodes& nodes, Node* doubles) {
  Node* const numbers = map<double>(nodes, kDouble, {doubles},
                                    [](double x) { return std::isnan(x) ? std::nullopt : std::optional(x); });
  numbers->keeps_order = true;
  return numbers;
}

}  // namespace

Node* compare(Nodes& nodes, Node* left, unsigned accepted, Node* right) {
  if (left->is_null() || right->is_null()) return nodes.constant(kBoolean, {});
  if (is_text_literal(left) && !is_text_literal(right))
    return compare(nodes, right, mirrored(accepted), left);
  if (const auto pair = comparable(nodes, left, right))
    return nodes.make<Comparison>(pair->first, accepted, pair->second);
  // As bytes, a column's times in another spelling would give a plausible and wrong result.
  if (is_text_literal(right) && (as_input(left) != nullptr || (left->part && left->part->is_a_time())))
    return compare_with_time(nodes, left, accepted, *time_in(nodes, right));
  left = as_numerals(nodes, left);
  right = as_numerals(nodes, right);
  return map<std::string_view, std::string_view>(nodes, kBoolean, {left, right},
                                                 TextOrder(left, accepted, right, nodes.times()));
}

Node* short_test(Nodes& nodes, const Condition& condition, Node* column) {
  const unsigned accepted = condition.accepted;
  if (condition.is_pattern) {
    Node* const matches = search(nodes, as_written(nodes, column), condition.value);
    return accepted == kEqual ? matches : negation(nodes, matches);
  }
  if (compares_times(condition, column)) {
    return compare_with_time(nodes, is_time(column) || column->part ? column : as_written(nodes, column),
                             accepted, *condition.time);
  }
  if (!condition.number)
    return nodes.make<Comparison>(as_written(nodes, column), accepted,
                                  nodes.constant(kText, condition.value));
  Node* const numbers =
      as_number(nodes, is_number(column) || is_untyped(column) ? column : as_written(nodes, column));
  return compare(nodes, numbers->type == kDouble ? without_nan(nodes, numbers) : numbers, accepted,
                 nodes.constant(kDecimal, *condition.number));
}

std::span<const Function> comparison_functions() { return kComparisonFunctions; }

}  // namespace rankfold::expression
