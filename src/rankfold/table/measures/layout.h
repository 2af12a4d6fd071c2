// What has to be read and accumulated for a list of measures. Measures share what they can: the sum, mean and
// deviation of a column read it once, and keep one sum.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/measures/measures.h"
#include "rankfold/text/short_numbers.h"

namespace rankfold {

struct MeasureLayout {
  // Each gives a row a term.
  struct NumberColumn {
    std::string name;
    bool takes_times = true;
  };

  // A word of a key's state.
  struct Accumulator {
    enum class Op : std::uint8_t {
      kMissing,  // Counts the rows that are left out.
      kSum,
      kProduct,  // The sum of `term` times `factor`.
      kMin,
      kMax,
      kPartial,  // Another step works it out.
    };

    Op op;
    std::uint32_t term = 0;
    std::uint32_t partner = 0;  // A row is left out if this term is missing, or `term` is.
    std::uint32_t factor = 0;   // One of the two.

    auto operator<=>(const Accumulator&) const = default;
  };

  struct Quantile {
    ShortNumber fraction;
    std::uint32_t accumulator;
  };
  struct RankedColumn {
    std::uint32_t term;
    std::vector<Quantile> quantiles{};
  };
  struct DistinctColumn {
    std::string name;
    std::uint32_t accumulator;
  };

  // How a measure's cell comes of the accumulators.
  struct Output {
    // The places in `accumulators`.
    enum Part : std::uint8_t { kValue, kMissing, kSquares, kOtherSum, kOtherSquares, kProducts, kParts };

    std::array<std::uint32_t, kParts> accumulators{};
    Measure::Kind kind{};
    CellType type{};
    std::uint16_t padding = 0;
  };

  explicit MeasureLayout(std::vector<Measure> list);

  std::string_view output_bytes() const {
    return {reinterpret_cast<const char*>(outputs.data()), outputs.size() * sizeof(Output)};
  }

  std::vector<Measure> measures;
  std::vector<Output> outputs;  // One for each measure.
  std::vector<Accumulator> accumulators;
  // A row ends with the cells of these two.
  std::vector<DistinctColumn> distinct_columns;
  std::vector<NumberColumn> number_columns;
  std::vector<RankedColumn> ranked_columns;
};

}  // namespace rankfold
