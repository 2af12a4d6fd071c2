// Three-valued logic, and the functions that choose among their operands. An operand is computed only for the
// rows that reach it.
#include <algorithm>
#include <array>

#include "rankfold/table/expression/functions/functions.h"
#include "rankfold/table/expression/functions/operations.h"
#include "rankfold/table/expression/values/conversions.h"
#include "rankfold/table/expression/values/mapped.h"
#include "rankfold/text/times/plain_times.h"

namespace rankfold::expression {
namespace {

using enum CellType;

// "And" if the first false operand decides, and "or" if the first true one does.
class Junction final : public Node {
 public:
  Junction(Operands tests, bool deciding)
      : Node(kBoolean, Holds::kTruths, std::move(tests)), deciding_(deciding) {}

  bool is_and() const { return !deciding_; }

  bool fails_with_operands() const override { return false; }
  Range range(Forecast& forecast) override {
    const bool may_be_decided =
        std::ranges::any_of(operands, [&](Node* test) { return forecast.may_be(*test, deciding_); });
    const bool may_pass_all =
        std::ranges::all_of(operands, [&](Node* test) { return forecast.may_be(*test, !deciding_); });
    return deciding_ ? Forecast::of_truths(may_pass_all, may_be_decided)
                     : Forecast::of_truths(may_be_decided, may_pass_all);
  }

 private:
  void compute(Frame& frame, RowSet rows) override {
    values.clear_gaps();
    open_.assign(rows.begin(), rows.end());
    const std::int64_t deciding = deciding_ ? 1 : 0;
    for (Node* const test : operands) {
      const Values& truths = test->get(frame, open_);
      const bool has_gaps = truths.has_gaps || values.has_gaps;
      std::size_t still_open = 0;
      for (const std::uint16_t row : open_) {
        bool is_settled = truths.integers[row] == deciding;
        if (has_gaps) {
          const State state = truths.states[row];
          is_settled = state == kValue ? is_settled : state != kNull;
          if (is_settled || state == kNull) values.set_gap(row, state);
        }
        values.integers[row] = is_settled ? deciding : 1 - deciding;
        open_[still_open] = row;
        still_open += is_settled ? 0 : 1;
      }
      open_.resize(still_open);
    }
  }

  bool deciding_;
  std::vector<std::uint16_t> open_;
};

class Negation final : public Node {
 public:
  explicit Negation(Node* test) : Node(kBoolean, Holds::kTruths, {test}) {}

  Range range(Forecast& forecast) override {
    return Forecast::of_truths(forecast.may_be(*operands[0], true), forecast.may_be(*operands[0], false));
  }

 private:
  void compute(Frame& frame, RowSet rows) override {
    gather(frame, rows);
    for (const std::size_t row : rows) values.integers[row] = operand(0).integers[row] ^ 1;
  }
};

class NullTest final : public Node {
 public:
  explicit NullTest(Node* value) : Node(kBoolean, Holds::kTruths, {value}) {}

  Range range(Forecast& forecast) override {
    const Range& tested = forecast.of(*operands[0]);
    return Forecast::of_truths(tested.may_have_values, tested.may_be_null);
  }

 private:
  void compute(Frame& frame, RowSet rows) override {
    values.clear_gaps();
    const Values& tested = operands[0]->get(frame, rows);
    for (const std::size_t row : rows) {
      values.integers[row] = tested.states[row] == kNull ? 1 : 0;
      if (tested.states[row] >= kFirstFailure) values.set_gap(row, tested.states[row]);
    }
  }
};

// Its operands are tests and results in turn, and then the result for the remaining rows.
class Choice final : public Node {
 public:
  Choice(CellType result, Operands branches) : Node(result, holds_for(result), std::move(branches)) {}

  void make_room(std::size_t rows) override {
    Node::make_room(rows);
    chosen_.resize(rows);
  }
  bool fails_with_operands() const override { return false; }

 private:
  void take(Frame& frame, RowSet rows, Node& result) {
    if (rows.empty()) return;
    const Values& taken = result.get(frame, rows);
    values.add_gaps_of(taken, rows);
    for (const std::size_t row : rows) chosen_[row] = &taken;
  }

  void compute(Frame& frame, RowSet rows) override {
    values.clear_gaps();
    open_.assign(rows.begin(), rows.end());
    for (std::size_t i = 0; i + 1 < operands.size() && !open_.empty(); i += 2) {
      const Values& truths = operands[i]->get(frame, open_);
      taken_.resize(open_.size());
      std::size_t passed = 0;
      std::size_t still_open = 0;
      for (const std::uint16_t row : open_) {
        const State state = truths.states[row];
        if (state >= kFirstFailure) {
          values.set_gap(row, state);
          continue;
        }
        const std::size_t passes = state == kValue ? static_cast<std::size_t>(truths.integers[row]) : 0;
        taken_[passed] = open_[still_open] = row;
        passed += passes;
        still_open += 1 - passes;
      }
      open_.resize(still_open);
      take(frame, RowSet(taken_).first(passed), *operands[i + 1]);
    }
    take(frame, open_, *operands.back());
    Writer out(values, rows);
    with_type(holds, [&]<class T>() {
      for (const std::size_t row : rows) {
        if (values.states[row] == kValue) out.put(row, chosen_[row]->at<T>(row));
      }
    });
  }

  std::vector<std::uint16_t> open_;
  std::vector<std::uint16_t> taken_;
  std::vector<const Values*> chosen_;
};

Node* junction(Nodes& nodes, Operands tests, bool deciding) {
  for (Node*& test : tests) test = as_truth(nodes, test);
  return tests.size() == 1 ? tests[0] : nodes.make<Junction>(std::move(tests), deciding);
}

Node* null_test(Nodes& nodes, Node* value) { return nodes.make<NullTest>(as_value(nodes, value)); }

// The type of results that are unified. Integers go with decimals, and dates with times.
CellType type_among(const Operands& results) {
  const auto decides = [](const Node* result) {
    const Instant* const time = std::get_if<Instant>(result->constant());
    return !result->is_null() &&
           (time == nullptr || time->nanoseconds != 0 || time->seconds % kSecondsPerDay != 0);
  };
  for (const CellType wider : {kDecimal, kTime}) {
    if (std::ranges::any_of(results,
                            [&](const Node* result) { return result->type == wider && decides(result); }))
      return wider;
  }
  const auto narrower = std::ranges::find_if(
      results, [](const Node* result) { return result->type == kInteger || result->type == kDate; });
  return (narrower != results.end() ? *narrower : results[0])->type;
}

// There is one result more than there are tests.
Node* choose(Nodes& nodes, const Operands& tests, Operands results) {
  results = unified(nodes, std::move(results));
  Operands branches;
  for (std::size_t i = 0; i < tests.size(); ++i)
    branches.insert(branches.end(), {as_truth(nodes, tests[i]), results[i]});
  branches.push_back(results.back());
  Node* const choice = nodes.make<Choice>(type_among(results), std::move(branches));
  if (const auto varying = std::ranges::find(results, nullptr, &Node::constant); varying != results.end()) {
    choice->spelling = (*varying)->spelling;
    // Among texts with different decimal marks, 1.234 may have either meaning.
    if (choice->type == kText)
      choice->spelling.numbers = common_style(results).value_or(NumberStyle{.doubted = true});
  }
  if (choice->spelling.numbers.mark == ',' && std::ranges::any_of(results, &Node::has_point)) {
    for (Node*& result : results)
      result = result->has_point != nullptr ? result->has_point : nodes.constant(kBoolean, false);
    choice->has_point = choose(nodes, tests, std::move(results));
  }
  return choice;
}

Node* case_of(Nodes& nodes, const Operands& operands) {
  const bool has_subject = operands.size() % 2 == 0;
  Operands tests;
  Operands results;
  for (std::size_t i = has_subject ? 1 : 0; i + 1 < operands.size(); i += 2) {
    tests.push_back(has_subject ? compare(nodes, operands[0], kEqual, operands[i]) : operands[i]);
    results.push_back(operands[i + 1]);
  }
  results.push_back(operands.back());
  return choose(nodes, tests, std::move(results));
}

Node* coalesce(Nodes& nodes, const Operands& operands) {
  const Operands results = unified(nodes, operands);
  Operands tests;
  for (Node* const result : std::span(results).first(results.size() - 1))
    tests.push_back(negation(nodes, null_test(nodes, result)));
  return choose(nodes, tests, results);
}

Node* null_if(Nodes& nodes, const Operands& operands) {
  return choose(nodes, {compare(nodes, operands[0], kEqual, operands[1])},
                {nodes.constant(kText, {}), operands[0]});
}

// By halves, so that many operands do not nest deeply.
Node* extreme_of(Nodes& nodes, std::span<Node* const> values, Order order) {
  if (values.size() == 1) return values[0];
  Node* const first = extreme_of(nodes, values.first(values.size() / 2), order);
  Node* const second = extreme_of(nodes, values.subspan(values.size() / 2), order);
  Node* const beats = compare(nodes, second, order, first);
  Operands reasons{null_test(nodes, first), beats};
  // A mark such as NA has no order against a number or time, and gives way to it as null does.
  if (is_untyped(first) && !first->is_null()) {
    Node* const texts = as_text(nodes, first);
    Node* const is_mark = map<std::string_view>(nodes, kBoolean, {texts}, [texts](std::string_view text) {
      return texts->spelling.is_missing(text);
    });
    reasons.push_back(
        all_of(nodes, {null_test(nodes, beats), negation(nodes, null_test(nodes, second)), is_mark}));
  }
  return choose(nodes, {any_of(nodes, reasons)}, {second, first});
}

template <Order kOrder>
Node* extreme(Nodes& nodes, const Operands& operands) {
  return extreme_of(nodes, unified(nodes, operands), kOrder);
}

constexpr std::array kLogicFunctions{
    Function{"null", [](Nodes& nodes, const Operands&) { return nodes.constant(kText, {}); }},
    Function{"true", [](Nodes& nodes, const Operands&) { return nodes.constant(kBoolean, true); }},
    Function{"false", [](Nodes& nodes, const Operands&) { return nodes.constant(kBoolean, false); }},
    Function{"and", all_of},
    Function{"or", any_of},
    Function{"not", [](Nodes& nodes, const Operands& test) { return negation(nodes, test[0]); }},
    Function{"is null", [](Nodes& nodes, const Operands& value) { return null_test(nodes, value[0]); }},
    Function{"case", case_of},
    Function{"if", case_of, "test, value, otherwise", 3, 3},
    Function{"coalesce", coalesce, "value, ...", 1, Function::kAny},
    Function{"nullif", null_if, "value, other", 2, 2},
    Function{"least", extreme<kLess>, "value, ...", 1, Function::kAny},
    Function{"greatest", extreme<kGreater>, "value, ...", 1, Function::kAny},
};

}  // namespace

Node* all_of(Nodes& nodes, const Operands& tests) { return junction(nodes, tests, false); }
Node* any_of(Nodes& nodes, const Operands& tests) { return junction(nodes, tests, true); }
Node* negation(Nodes& nodes, Node* test) { return nodes.make<Negation>(as_truth(nodes, test)); }

Operands conjuncts_of(const Node& test) {
  const auto* const both = dynamic_cast<const Junction*>(&test);
  return both != nullptr && both->is_and() ? test.operands : Operands();
}

std::span<const Function> logic_functions() { return kLogicFunctions; }

}  // namespace rankfold::expression
