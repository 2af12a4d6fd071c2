// Arithmetic, and the functions of numbers. All are exact unless an operand or the result is a double.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "rankfold/table/expression/functions/functions.h"
#include "rankfold/table/expression/functions/operations.h"
#include "rankfold/table/expression/values/conversions.h"
#include "rankfold/table/expression/values/exact.h"
#include "rankfold/table/expression/values/mapped.h"

namespace rankfold::expression {
namespace {

using enum CellType;

constexpr const char* kGuardIt = "Leave such rows out with --filter or if()";

CellType type_of_result(const Node* left, const Node* right) {
  if (left->type == kDouble || right->type == kDouble) return kDouble;
  const auto is_integer = [](const Node* node) { return node->type == kInteger || node->is_null(); };
  return is_integer(left) && is_integer(right) ? kInteger : kDecimal;
}

enum class Sign : std::uint8_t { kPlus, kMinus, kTimes };

// It works on int64 at a scale that the batch shares. If any row overflows, it starts again on Decimals.
template <Sign kSign>
class ExactArithmetic final : public Node {
 public:
  ExactArithmetic(Node* left, Node* right)
      : Node(type_of_result(left, right), Holds::kExact, {left, right}) {}

  void explain(Frame& /*frame*/, std::size_t row) override { result_at(row); }

 private:
  Decimal result_at(std::size_t row) const {
    const auto left = operand(0).template at<Decimal>(row);
    const auto right = operand(1).template at<Decimal>(row);
    return kSign == Sign::kTimes ? product_of(left, right)
                                 : sum_of(left, kSign == Sign::kPlus ? right : negated(right));
  }

  bool compute_narrow(RowSet rows) {
    const Values& left = operand(0);
    const Values& right = operand(1);
    const int scale = kSign == Sign::kTimes ? left.scale + right.scale : std::max(left.scale, right.scale);
    if (left.is_wide || right.is_wide || scale > kLargestScale) return false;
    const std::int64_t left_factor = kPowersOfTen[static_cast<std::size_t>(scale - left.scale)];
    const std::int64_t right_factor = kPowersOfTen[static_cast<std::size_t>(scale - right.scale)];
    const std::int64_t* const lefts = left.integers.data();
    const std::int64_t* const rights = right.integers.data();
    std::int64_t* const results = values.integers.data();
    for (const std::size_t row : rows) {
      std::int64_t a = lefts[row];
      std::int64_t b = rights[row];
      const bool overflows =
          kSign == Sign::kTimes
              ? __builtin_mul_overflow(a, b, &a)
              : __builtin_mul_overflow(a, left_factor, &a) ||
                    __builtin_mul_overflow(b, kSign == Sign::kPlus ? right_factor : -right_factor, &b) ||
                    __builtin_add_overflow(a, b, &a);
      if (overflows && values.states[row] == kValue) [[unlikely]]
        return false;
      results[row] = a;
    }
    values.scale = scale;
    return true;
  }

  void compute(Frame& frame, RowSet rows) override {
    gather(frame, rows);
    Writer out(values, rows);
    if (compute_narrow(rows)) return;
    for (const std::size_t row : rows) {
      try {
        if (values.states[row] == kValue) out.put(row, result_at(row));
      } catch (const BadRecord&) {
        values.set_gap(row, id);
      }
    }
  }
};

template <class F>
Node* on_doubles(Nodes& nodes, Node* left, Node* right, F f) {
  return map<double, double>(nodes, kDouble, {as_double(nodes, left), as_double(nodes, right)}, f);
}

template <Sign kSign>
Node* arithmetic(Nodes& nodes, const Operands& operands) {
  if (operands.size() == 2 && kSign != Sign::kTimes) {
    if (operands[0]->type == kDate)
      return (kSign == Sign::kPlus ? add_days : subtract_from_date)(nodes, operands[0], operands[1]);
    if (operands[1]->type == kDate && kSign == Sign::kPlus) return add_days(nodes, operands[1], operands[0]);
    if (operands[1]->type == kDate) return subtract_from_date(nodes, operands[0], operands[1]);
  }
  Node* const right = as_number(nodes, operands.back());
  if (operands.size() == 1) {
    if (kSign == Sign::kPlus) return right;
    if (right->type == kDouble) return map<double>(nodes, kDouble, {right}, [](double x) { return -x; });
    return nodes.make<ExactArithmetic<kSign>>(nodes.constant(kInteger, Decimal()), right);
  }
  Node* const left = as_number(nodes, operands.front());
  if (type_of_result(left, right) != kDouble) return nodes.make<ExactArithmetic<kSign>>(left, right);
  return on_doubles(nodes, left, right, [](double a, double b) {
    return kSign == Sign::kTimes ? a * b : (kSign == Sign::kPlus ? a + b : a - b);
  });
}

Node* divide(Nodes& nodes, const Operands& operands) {
  return on_doubles(nodes, operands[0], operands[1], [](double a, double b) { return a / b; });
}

// In DuckDB, // cuts the quotient only if both types are integers. Text does not say which it holds.
Node* divide_whole(Nodes& nodes, const Operands& operands) {
  Node* const left = as_number(nodes, operands[0]);
  Node* const right = as_number(nodes, operands[1]);
  if (type_of_result(left, right) == kDouble || left->has_declared_fraction || right->has_declared_fraction) {
    return on_doubles(nodes, left, right,
                      [](double a, double b) { return b == 0 ? std::nullopt : std::optional(a / b); });
  }
  return map<Decimal, Decimal>(nodes, kInteger, {left, right}, [](const Decimal& a, const Decimal& b) {
    if (!is_whole(a) || !is_whole(b)) {
      throw BadRecord(
          fmt::format("{} // {} divides numbers that are not whole", a.to_string(), b.to_string()),
          "Write floor(a / b) for a // b");
    }
    return b.coefficient == 0 ? std::nullopt : std::optional(quotient_of(a, b));
  });
}

Node* modulo(Nodes& nodes, const Operands& operands) {
  Node* const left = as_number(nodes, operands[0]);
  Node* const right = as_number(nodes, operands[1]);
  const CellType type = type_of_result(left, right);
  if (type == kDouble)
    return on_doubles(nodes, left, right, [](double a, double b) { return std::fmod(a, b); });
  return map<Decimal, Decimal>(nodes, type, {left, right}, [](const Decimal& a, const Decimal& b) {
    return b.coefficient == 0 ? std::nullopt : std::optional(remainder_of(a, b));
  });
}

Node* absolute(Nodes& nodes, const Operands& operands) {
  Node* const number = as_number(nodes, operands[0]);
  if (number->type == kDouble)
    return map<double>(nodes, kDouble, {number}, [](double x) { return std::abs(x); });
  return map<Decimal>(nodes, number->type, {number},
                      [](const Decimal& x) { return x.coefficient < 0 ? negated(x) : x; });
}

double rounded_double(double number, std::int64_t places, Rounding rounding) {
  if (rounding != Rounding::kNearest)
    return rounding == Rounding::kDown ? std::floor(number) : std::ceil(number);
  const double unit = std::pow(10.0, static_cast<double>(std::abs(places)));
  const double result = places < 0 ? std::round(number / unit) * unit : std::round(number * unit) / unit;
  if (std::isfinite(result)) return result;
  return places < 0 ? 0 : number;
}

Node* round_by(Nodes& nodes, const Operands& operands, Rounding rounding) {
  Node* const number = as_number(nodes, operands[0]);
  Node* const places =
      operands.size() > 1 ? as_count(nodes, operands[1]) : nodes.constant(kInteger, Decimal());
  if (number->type == kDouble) {
    return map<double, std::int64_t>(nodes, kDouble, {number, places}, [rounding](double x, std::int64_t n) {
      return rounded_double(x, n, rounding);
    });
  }
  return map<Decimal, std::int64_t>(
      nodes, number->type, {number, places},
      [rounding](const Decimal& x, std::int64_t n) { return rounded(x, n, rounding); });
}

template <Rounding kRounding>
Node* round_to(Nodes& nodes, const Operands& operands) {
  return round_by(nodes, operands, kRounding);
}

Node* power(Nodes& nodes, const Operands& operands) {
  return on_doubles(nodes, operands[0], operands[1], [](double a, double b) { return std::pow(a, b); });
}

Node* on_double(Nodes& nodes, const Operands& operands, double (*f)(double)) {
  return map<double>(nodes, kDouble, {as_double(nodes, operands[0])}, f);
}

double square_root(double number) {
  if (number < 0) throw BadRecord(fmt::format("{} has no square root", number), kGuardIt);
  return std::sqrt(number);
}

double positive(double number) {
  if (number <= 0) throw BadRecord(fmt::format("{} has no logarithm", number), kGuardIt);
  return number;
}

constexpr std::array kNumberFunctions{
    Function{"+", arithmetic<Sign::kPlus>},
    Function{"-", arithmetic<Sign::kMinus>},
    Function{"*", arithmetic<Sign::kTimes>},
    Function{"/", divide},
    Function{"//", divide_whole},
    Function{"%", modulo},
    Function{"abs", absolute, "number"},
    Function{"round", round_to<Rounding::kNearest>, "number[, places]", 1, 2},
    Function{"floor", round_to<Rounding::kDown>, "number"},
    Function{"ceil", round_to<Rounding::kUp>, "number"},
    Function{"pow", power, "base, exponent", 2, 2},
    Function{"sqrt", [](Nodes& nodes, const Operands& x) { return on_double(nodes, x, square_root); },
             "number"},
    Function{"exp",
             [](Nodes& nodes, const Operands& x) {
               return on_double(nodes, x, [](double y) { return std::exp(y); });
             },
             "number"},
    Function{"ln",
             [](Nodes& nodes, const Operands& x) {
               return on_double(nodes, x, [](double y) { return std::log(positive(y)); });
             },
             "number"},
    Function{"log2",
             [](Nodes& nodes, const Operands& x) {
               return on_double(nodes, x, [](double y) { return std::log2(positive(y)); });
             },
             "number"},
    Function{"log10",
             [](Nodes& nodes, const Operands& x) {
               return on_double(nodes, x, [](double y) { return std::log10(positive(y)); });
             },
             "number"},
};

}  // namespace

std::span<const Function> number_functions() { return kNumberFunctions; }

}  // namespace rankfold::expression
