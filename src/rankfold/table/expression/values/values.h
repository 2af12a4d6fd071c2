// What one part of an expression gives for the rows of a batch.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "rankfold/base/decimal.h"
#include "rankfold/text/short_numbers.h"
#include "rankfold/text/times/times.h"

namespace rankfold::expression {

// Rows of a batch, in ascending order.
using RowSet = std::span<const std::uint16_t>;

// How values are held.
enum class Holds : std::uint8_t {
  kCells,  // Views, as table/cell.h describes them. A missing cell need not have the state kNull.
  kTexts,
  kExact,  // Integers and decimals.
  kDoubles,
  kTruths,
  kTimes,
};

// One value. The first alternative is null.
using Scalar = std::variant<std::monostate, std::string, Decimal, double, bool, Instant>;

// A row has a value, is null, or has failed. A failure is the id of the node that can explain it. It flows on
// as null does, so it makes a bad record only if it reaches a result.
using State = std::uint32_t;
inline constexpr State kValue = 0;
inline constexpr State kNull = 1;
inline constexpr State kFirstFailure = 2;

inline constexpr int kLargestScale = 18;

// Each array is indexed by row, and is set only for the rows that were asked for and have a value.
struct Values {
  void make_room(Holds holds, std::size_t rows);
  // Gives the first `rows` rows this value, which must outlive its use.
  void fill(const Scalar& value, std::size_t rows);
  Scalar scalar_at(Holds holds, std::size_t row) const;

  void clear_gaps();
  void set_gap(std::size_t row, State state) {
    states[row] = state;
    has_gaps = true;
  }
  // A failure outweighs null, and the first failure stays.
  void add_gaps_of(const Values& other, RowSet rows);

  template <class T>
  T at(std::size_t row) const {
    if constexpr (std::same_as<T, std::string_view>) {
      return texts[row * stride];
    } else if constexpr (std::same_as<T, Decimal>) {
      return is_wide ? wide[row] : Decimal{.coefficient = integers[row], .exponent = -scale};
    } else if constexpr (std::same_as<T, double>) {
      return doubles[row];
    } else if constexpr (std::same_as<T, Instant>) {
      return times[row];
    } else {
      return static_cast<T>(integers[row]);
    }
  }

  std::vector<State> states;
  bool has_gaps = false;  // Otherwise all states are kValue.

  // Exact numbers are integers * 10^-scale, unless one does not fit: then all are wide. A truth is 0 or 1.
  std::vector<std::int64_t> integers;
  int scale = 0;
  bool is_wide = false;
  std::vector<Decimal> wide;

  std::vector<double> doubles;
  std::vector<Instant> times;

  // The views are `own_texts`, or lie elsewhere, as the batch's cells do.
  const std::string_view* texts = nullptr;
  std::size_t stride = 1;
  std::vector<std::string_view> own_texts;
};

// Sets the values of `rows`, in their order.
class Writer {
 public:
  Writer(Values& values, RowSet rows) : values_(values), rows_(rows) {
    values.scale = 0;
    values.is_wide = false;
    values.texts = values.own_texts.data();
    values.stride = 1;
  }

  void put(std::size_t row, std::string_view text) { values_.own_texts[row] = text; }
  void put(std::size_t row, double number) { values_.doubles[row] = number; }
  void put(std::size_t row, bool truth) { values_.integers[row] = truth ? 1 : 0; }
  void put(std::size_t row, Instant time) { values_.times[row] = time; }
  // Not among decimals.
  void put(std::size_t row, std::int64_t integer) { values_.integers[row] = integer; }
  void put(std::size_t row, const Decimal& number) {
    const auto low = static_cast<std::int64_t>(number.coefficient);
    const auto shift = static_cast<unsigned>(number.exponent + values_.scale);
    if (values_.is_wide || low != number.coefficient || shift > kLargestScale ||
        __builtin_mul_overflow(low, kPowersOfTen[shift], &values_.integers[row])) [[unlikely]]
      put_at_other_scale(row, number.coefficient, number.exponent);
  }
  template <class T>
  void put(std::size_t row, const std::optional<T>& value) {
    value ? put(row, *value) : values_.set_gap(row, kNull);
  }

 private:
  void put_at_other_scale(std::size_t row, __int128_t coefficient, std::int32_t exponent);

  Values& values_;
  RowSet rows_;
};

// -1, 0 or 1. As in SQL, NaN equals itself and is greater than any other number.
template <class T>
int order_of(const T& left, const T& right) {
  if constexpr (std::same_as<T, double>) {
    if (std::isunordered(left, right)) return (std::isnan(left) ? 1 : 0) - (std::isnan(right) ? 1 : 0);
  }
  const auto order = left <=> right;
  return (std::is_gt(order) ? 1 : 0) - (std::is_lt(order) ? 1 : 0);
}

// Calls f.operator()<T>() with the type in which Values::at() gives such values.
template <class F>
auto with_type(Holds holds, const F& f) {
  switch (holds) {
    case Holds::kExact:
      return f.template operator()<Decimal>();
    case Holds::kDoubles:
      return f.template operator()<double>();
    case Holds::kTruths:
      return f.template operator()<bool>();
    case Holds::kTimes:
      return f.template operator()<Instant>();
    default:
      return f.template operator()<std::string_view>();
  }
}

}  // namespace rankfold::expression
