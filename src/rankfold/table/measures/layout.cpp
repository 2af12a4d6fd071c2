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
  using Output = MeasureLayout::Output;

 public:
  explicit LayoutBuilder(MeasureLayout& layout) : layout_(layout) {}

  Output add(const Measure& measure) {
    using enum Measure::Kind;
    const auto output = [&](CellType type, std::array<std::uint32_t, Output::kParts> parts) {
      return Output{parts, measure.kind, type};
    };
    if (measure.kind == kDistinct) return output(CellType::kInteger, {distinct(measure.column)});
    const std::uint32_t x =
        measure.kind == kMin || measure.kind == kMax ? term(measure.column) : number_term(measure.column);
    if (measure.kind == kCorr) return output(CellType::kDouble, pair(x, number_term(measure.other)));
    if (measure.kind == kMedian || measure.kind == kQuantile)
      return output(CellType::kDecimal, {quantile(x, fraction_of(measure))});

    MeasureLayout::NumberColumn& column = layout_.number_columns[x];
    // Unless its column has a type, a least or greatest value may be a number or a time.
    if (measure.kind == kMin)
      return output(CellType::kNested, {shared(column.min, {Accumulator::Merge::kMin, x})});
    if (measure.kind == kMax)
      return output(CellType::kNested, {shared(column.max, {Accumulator::Merge::kMax, x})});
    if (measure.kind == kSum) return output(CellType::kDecimal, {shared(column.sum)});
    if (measure.kind == kMean) return output(CellType::kDouble, {shared(column.sum), shared(column.missing)});
    return output(CellType::kDouble, {shared(column.sum), shared(column.missing), shared(column.squares)});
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

  std::uint32_t term(const std::string& name) {
    return place_of(terms_, name, layout_.number_columns, [&] { return MeasureLayout::NumberColumn{name}; });
  }

  // Of a column that may hold no times.
  std::uint32_t number_term(const std::string& name) {
    const std::uint32_t place = term(name);
    layout_.number_columns[place].takes_times = false;
    return place;
  }

  std::uint32_t added(Accumulator accumulator = {}) {
    layout_.accumulators.push_back(accumulator);
    return static_cast<std::uint32_t>(layout_.accumulators.size() - 1);
  }
  std::uint32_t shared(std::uint32_t& place, Accumulator accumulator = {}) {
    if (place == MeasureLayout::kUnwanted) place = added(accumulator);
    return place;
  }
  std::array<std::uint32_t, Output::kParts> pair(std::uint32_t x, std::uint32_t y) {
    std::array<std::uint32_t, Output::kParts> parts{};
    for (std::uint32_t& part : parts) part = added();
    layout_.pairs.push_back({x, y, parts[0]});
    return parts;
  }
  std::uint32_t distinct(const std::string& name) {
    const std::uint32_t place = place_of(distinct_, name, layout_.distinct_columns,
                                         [&] { return MeasureLayout::DistinctColumn{name, added()}; });
    return layout_.distinct_columns[place].accumulator;
  }
  std::uint32_t quantile(std::uint32_t term, ShortNumber fraction) {
    const std::uint32_t place =
        place_of(ranked_, term, layout_.ranked_columns, [&] { return MeasureLayout::RankedColumn{term}; });
    return layout_.ranked_columns[place]
        .quantiles.emplace_back(MeasureLayout::Quantile{fraction, added()})
        .accumulator;
  }

  MeasureLayout& layout_;
  std::map<std::string, std::uint32_t> terms_;
  std::map<std::string, std::uint32_t> distinct_;
  std::map<std::uint32_t, std::uint32_t> ranked_;
};

}  // namespace

MeasureLayout::MeasureLayout(std::vector<Measure> list) : measures(std::move(list)) {
  LayoutBuilder builder(*this);
  for (const Measure& measure : measures) outputs.push_back(builder.add(measure));
}

}  // namespace rankfold
