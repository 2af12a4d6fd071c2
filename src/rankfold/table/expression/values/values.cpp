#include "rankfold/table/expression/values/values.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace rankfold::expression {

void Values::make_room(Holds holds, std::size_t rows) {
  states.assign(rows, kValue);
  has_gaps = false;
  if (holds == Holds::kCells || holds == Holds::kTexts) own_texts.resize(rows);
  if (holds == Holds::kExact || holds == Holds::kTruths) integers.resize(rows);
  if (holds == Holds::kDoubles) doubles.resize(rows);
  if (holds == Holds::kTimes) times.resize(rows);
  texts = own_texts.data();
}

void Values::fill(const Scalar& value, std::size_t rows) {
  std::vector<std::uint16_t> all(rows);
  std::iota(all.begin(), all.end(), std::uint16_t{0});
  clear_gaps();
  Writer out(*this, all);
  std::visit(
      [&]<class T>(const T& held) {
        for (const std::size_t row : all) {
          if constexpr (std::same_as<T, std::monostate>) {
            set_gap(row, kNull);
          } else {
            out.put(row, held);
          }
        }
      },
      value);
}

Scalar Values::scalar_at(Holds holds, std::size_t row) const {
  if (states[row] != kValue) return {};
  return with_type(holds, [&]<class T>() {
    using Held = std::conditional_t<std::same_as<T, std::string_view>, std::string, T>;
    return Scalar(Held(at<T>(row)));
  });
}

void Values::clear_gaps() {
  if (has_gaps) std::ranges::fill(states, kValue);
  has_gaps = false;
}

void Values::add_gaps_of(const Values& other, RowSet rows) {
  if (!other.has_gaps) return;
  has_gaps = true;
  for (const std::size_t row : rows)
    states[row] = states[row] >= kFirstFailure ? states[row] : std::max(states[row], other.states[row]);
}

// Gives the earlier rows this number's scale if all then fit, and otherwise makes them wide.
void Writer::put_at_other_scale(std::size_t row, __int128_t coefficient, std::int32_t exponent) {
  Values& values = values_;
  if (!values.is_wide) {
    const RowSet earlier(rows_.begin(), std::ranges::lower_bound(rows_, row));
    const auto low = static_cast<std::int64_t>(coefficient);
    if (low == coefficient && -exponent > values.scale && -exponent <= kLargestScale) {
      const std::int64_t factor = kPowersOfTen[static_cast<std::size_t>(-exponent - values.scale)];
      const std::int64_t most = std::numeric_limits<std::int64_t>::max() / factor;
      const auto fits = [&](std::size_t at) {
        return values.states[at] != kValue || (values.integers[at] <= most && values.integers[at] >= -most);
      };
      if (std::ranges::all_of(earlier, fits)) {
        for (const std::size_t at : earlier)
          values.integers[at] = values.states[at] == kValue ? values.integers[at] * factor : 0;
        values.integers[row] = low;
        values.scale = -exponent;
        return;
      }
    }
    values.wide.resize(values.integers.size());
    for (const std::size_t at : earlier) values.wide[at] = values.at<Decimal>(at);
    values.is_wide = true;
  }
  values.wide[row] = {.coefficient = coefficient, .exponent = exponent};
}

}  // namespace rankfold::expression
