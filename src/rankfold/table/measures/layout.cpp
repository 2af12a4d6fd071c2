#include "rankfold/table/measures/layout.h"

#include <fmt/core.h>

#include <map>
#include <utility>

namespace rankfold {
namespace {

ShortNumber fraction_of(const Measure& measure) {
  if (measure.kind == Measure::Kind::kMedian) return {5, 1};
  const Decimal& fraction = measure.fraction;
  const bool is_in_range = fraction >= Decimal() && fraction <= Decimal{.coefficient = 1};
  for (unsigned scale = 0; is_in_range && scale <= kMostWrittenScale; ++scale) {
    const Decimal scaled{fraction.coefficient, fraction.exponent + static_cast<std::int32_t>(scale)};
    if (const auto whole = scaled.to_integer()) return {static_cast<std::int64_t>(*whole), scale};
  }
  throw UsageError(
      fmt::format("the quantile {} of {} is not a fraction from 0 to 1 with at most {} decimals. Write the "
                  "90th percentile as 0.9.",
                  fraction.to_string(), measure.column, kMostWrittenScale));
}

class LayoutBuilder {
  using Accumulator = MeasureLayout::Accumulator;
  using Op = Accumulator::Op;
  using Output = MeasureLayout::Output;

 public:
  explicit LayoutBuilder(MeasureLayout& layout) : layout_(layout) {}

  Output add(const Measure& measure) {
    using enum Measure::Kind;
    const auto output = [&](CellType type, std::array<std::uint32_t, Output::kParts> parts) {
      return Output{parts, measure.kind, type};
    };
    if (measure.kind == kDistinct) return output(CellType::kInteger, {distinct(measure.column)});
    const bool is_extreme = measure.kind == kMin || measure.kind == kMax;
    const std::uint32_t x = term(measure.column, is_extreme);
    // Unless its column has a type, a least or greatest value may be a number or a time.
    if (is_extreme)
      return output(CellType::kNested, {shared({measure.kind == kMin ? Op::kMin : Op::kMax, x, x})});
    if (measure.kind == kMedian || measure.kind == kQuantile)
      return output(CellType::kDecimal, {quantile(x, fraction_of(measure))});

    const std::uint32_t y = measure.kind == kCorr ? term(measure.other, false) : x;
    const std::uint32_t sum = shared({Op::kSum, x, y});
    if (measure.kind == kSum) return output(CellType::kDecimal, {sum});
    const std::uint32_t missing = shared({Op::kMissing, x, y});
    if (measure.kind == kMean) return output(CellType::kDouble, {sum, missing});
    const std::uint32_t squares = shared({Op::kProduct, x, y, x});
    if (measure.kind == kSd) return output(CellType::kDouble, {sum, missing, squares});
    return output(CellType::kDouble, {sum, missing, squares, shared({Op::kSum, y, x}),
                                      shared({Op::kProduct, y, x, y}), shared({Op::kProduct, x, y, y})});
  }

 private:
  // The place in `list` of what `key` stands for. make() gives that if it is new.
  template <class Key, class T, class Make>
  static std::uint32_t place_of(std::map<Key, std::uint32_t>& places, const Key& key, std::vector<T>& list,
                                Make make) {
    const auto [found, is_new] = places.try_emplace(key, static_cast<std::uint32_t>(list.size()));
    if (is_new) list.push_back(make());
    return found->second;
  }

  std::uint32_t term(const std::string& name, bool takes_times) {
    const std::uint32_t place =
        place_of(terms_, name, layout_.number_columns, [&] { return MeasureLayout::NumberColumn{name}; });
    if (!takes_times) layout_.number_columns[place].takes_times = false;
    return place;
  }
  std::uint32_t shared(Accumulator accumulator) {
    return place_of(accumulators_, accumulator, layout_.accumulators, [&] { return accumulator; });
  }
  std::uint32_t partial() {
    layout_.accumulators.push_back({Op::kPartial});
    return static_cast<std::uint32_t>(layout_.accumulators.size() - 1);
  }
  std::uint32_t distinct(const std::string& name) {
    const std::uint32_t place = place_of(distinct_, name, layout_.distinct_columns,
                                         [&] { return MeasureLayout::DistinctColumn{name, partial()}; });
    return layout_.distinct_columns[place].accumulator;
  }
  std::uint32_t quantile(std::uint32_t term, ShortNumber fraction) {
    const std::uint32_t place =
        place_of(ranked_, term, layout_.ranked_columns, [&] { return MeasureLayout::RankedColumn{term}; });
    return layout_.ranked_columns[place]
        .quantiles.emplace_back(MeasureLayout::Quantile{fraction, partial()})
        .accumulator;
  }

  MeasureLayout& layout_;
  std::map<std::string, std::uint32_t> terms_;
  std::map<std::string, std::uint32_t> distinct_;
  std::map<std::uint32_t, std::uint32_t> ranked_;
  std::map<Accumulator, std::uint32_t> accumulators_;
};

}  // namespace

MeasureLayout::MeasureLayout(std::vector<Measure> list) : measures(std::move(list)) {
  LayoutBuilder builder(*this);
  for (const Measure& measure : measures) outputs.push_back(builder.add(measure));
}

}  // namespace rankfold
