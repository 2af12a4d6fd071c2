// What has to be read and accumulated for a list of measures. Measures share what they can: the sum, mean and
// deviation of a column read it once, and keep one sum.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/base/bytes.h"
#include "rankfold/table/measures/measures.h"
#include "rankfold/text/short_numbers.h"

namespace rankfold {

struct MeasureLayout {
  // A key's state has a word for each accumulator. The others here name them by their places.
  struct Accumulator {
    enum class Merge : std::uint8_t { kAdd, kMin, kMax };

    Merge merge = Merge::kAdd;
    std::uint32_t term = 0;  // Of a minimum or maximum.
  };
  static constexpr std::uint32_t kUnwanted = ~std::uint32_t{0};

  // Each gives a row a term, which goes into these accumulators.
  struct NumberColumn {
    std::string name;
    bool takes_times = true;
    std::uint32_t sum = kUnwanted;
    std::uint32_t missing = kUnwanted;  // Counts the rows that are left out.
    std::uint32_t squares = kUnwanted;
    std::uint32_t min = kUnwanted;
    std::uint32_t max = kUnwanted;
  };

  // Two terms that are correlated. From `first` on, it has an accumulator for each Output::Part.
  struct Pair {
    std::uint32_t x;
    std::uint32_t y;
    std::uint32_t first;
  };

  // Other steps work out the accumulators of these.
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

  std::string_view output_bytes() const { return bytes_of(std::span(outputs)); }

  std::vector<Measure> measures;
  std::vector<Output> outputs;  // One for each measure.
  std::vector<Accumulator> accumulators;
  // A row ends with the cells of these two.
  std::vector<DistinctColumn> distinct_columns;
  std::vector<NumberColumn> number_columns;
  std::vector<Pair> pairs;
  std::vector<RankedColumn> ranked_columns;
};

}  // namespace rankfold
