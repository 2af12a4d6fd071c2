// Works out the cells of measures from a key's totals. Only here is anything rounded.
#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "rankfold/table/measures/layout.h"
#include "rankfold/table/measures/old_totals.h"
#include "rankfold/table/measures/term.h"
#include "rankfold/text/times/plain_times.h"

namespace rankfold {
namespace {

BigDecimal whole_number(std::uint64_t value) { return BigDecimal(Decimal{.coefficient = value}); }

void write_finite(RowWriter& row, double value, std::string_view what) {
  if (std::isinf(value))
    throw Error(fmt::format("{} is too large for a double (over 1.8e308). Scale the column down.", what));
  row.real(value);
}

void write_time(RowWriter& row, const WideTerm& time) {
  constexpr std::array<std::size_t, 3> kLengths = {7, 10, 19};
  const auto second = static_cast<__int128_t>(power_of_ten(-time.number.exponent));
  const auto digits = static_cast<std::int64_t>(time.number.coefficient / second);
  const auto part = [&](std::size_t power) { return digits / kPowersOfTen[power] % 100; };
  std::string text = fmt::format("{:02}{:02}-{:02}-{:02}T{:02}:{:02}:{:02}", part(12), part(10), part(8),
                                 part(6), part(4), part(2), part(0));
  text.resize(kLengths.at(static_cast<std::size_t>(time.form - Term::kMonth)));
  if (time.form == Term::kSecond) {
    std::array<char, 10> fraction{};
    const auto nanoseconds = static_cast<std::uint32_t>(time.number.coefficient % second);
    text.append(fraction.data(), put_fraction(fraction.data(), nanoseconds)) += 'Z';
  }
  row.spelled(time.form == Term::kSecond ? CellType::kTime
              : time.form == Term::kDate ? CellType::kDate
                                         : CellType::kText,
              text);
}

class MeasureCell {
  using Output = MeasureLayout::Output;
  using enum Output::Part;

 public:
  MeasureCell(const Output& output, std::uint64_t rows, const char* terms)
      : output_(output), rows_(rows), terms_(terms) {}

  void write(RowWriter& row) const {
    using enum Measure::Kind;
    if (output_.kind == kDistinct) return row.integer(term(kValue).payload());
    if (term(kValue).is_empty()) return row.null();
    switch (output_.kind) {
      case kMin:
      case kMax:
        return write_extreme(row);
      case kMean:
        return write_finite(row, mean(), "a mean");
      case kSd:
        return write_deviation(row);
      case kCorr:
        return write_correlation(row);
      default:
        return write_exact(row);
    }
  }

 private:
  Term term(Output::Part part) const { return term_at(terms_, output_.accumulators[part]); }
  BigDecimal number(Output::Part part) const { return number_of(term(part), terms_); }
  std::uint64_t count() const { return rows_ - static_cast<std::uint64_t>(term(kMissing).payload()); }

  void write_exact(RowWriter& row) const {
    const Term value = term(kValue);
    if (value.scale() > kMostWrittenScale) return row.number(number(kValue).to_string());
    ShortNumberText room;
    row.number(write_short_number({value.payload(), value.scale()}, room));
  }

  void write_extreme(RowWriter& row) const {
    const WideTerm value = widen(term(kValue), terms_);
    if (value.form != Term::kWhole) return write_time(row, value);
    if (output_.type == CellType::kDouble && std::isfinite(value.number.to_double()))
      return row.real(value.number.to_double());
    // Another file's column may have another type.
    const auto whole = output_.type == CellType::kInteger ? value.number.to_integer() : std::nullopt;
    if (!whole || !fits_integer_cell(*whole)) return write_exact(row);
    *whole < 0 ? row.integer(static_cast<std::int64_t>(*whole))
               : row.integer(static_cast<std::uint64_t>(*whole));
  }

  double mean() const {
    constexpr std::int64_t kExact = std::int64_t{1} << std::numeric_limits<double>::digits;
    const Term sum = term(kValue);
    // If both operands are exact, the one division rounds correctly.
    if (sum.scale() < kPowersOfTen.size() && std::abs(sum.payload()) <= kExact) {
      const __int128_t divisor = __int128_t{count()} * kPowersOfTen[sum.scale()];
      if (divisor <= kExact)
        return static_cast<double>(sum.payload()) / static_cast<double>(static_cast<std::int64_t>(divisor));
    }
    return nearest_quotient(number(kValue), whole_number(count()));
  }

  // The count times the sum of the products of two columns' distances from their means.
  BigDecimal spread(Output::Part products, Output::Part x, Output::Part y) const {
    return (whole_number(count()) * number(products)) - (number(x) * number(y));
  }

  void write_deviation(RowWriter& row) const {
    if (count() < 2) return row.null();
    write_finite(
        row,
        nearest_root(spread(kSquares, kValue, kValue), whole_number(count()) * whole_number(count() - 1)),
        "a standard deviation");
  }

  void write_correlation(RowWriter& row) const {
    const BigDecimal apart = spread(kSquares, kValue, kValue) * spread(kOtherSquares, kOtherSum, kOtherSum);
    if (apart.sign() == 0) return row.null();
    const BigDecimal together = spread(kProducts, kValue, kOtherSum);
    row.real(together.sign() * nearest_root(together * together, apart));
  }

  const Output& output_;
  std::uint64_t rows_;
  const char* terms_;
};

}  // namespace

void Measures::Results::write_cells(RowWriter& row) const {
  using Output = MeasureLayout::Output;
  const bool is_old = accumulators.size() == size_of_old_totals(outputs);
  const std::string migrated = is_old ? migrate_old_totals(outputs, {count, accumulators}) : std::string();
  const char* const terms = is_old ? migrated.data() : accumulators.data();
  for (std::size_t at = 0; at < outputs.size(); at += sizeof(Output))
    MeasureCell(load<Output>(&outputs[at]), count, terms).write(row);
}

Decimal Measures::sum(Totals totals, std::size_t measure) const {
  const char* const terms = totals.accumulators.data();
  const std::uint32_t accumulator = layout_->outputs[measure].accumulators[MeasureLayout::Output::kValue];
  return number_of(term_at(terms, accumulator), terms).to_decimal();
}

}  // namespace rankfold
