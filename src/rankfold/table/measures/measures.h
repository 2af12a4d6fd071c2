// The count, and any number of exact statistics, for each key of a table, from one reading of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/keys/key_source.h"  // IWYU pragma: export
#include "rankfold/table/table.h"

namespace rankfold {

struct MeasureLayout;

struct Measure {
  enum class Kind : std::uint8_t { kSum, kMin, kMax, kMean, kMedian, kQuantile, kSd, kCorr, kDistinct };

  Kind kind;
  std::string column;
  std::string other{};  // For kCorr: the second column.
  Decimal fraction{};   // For kQuantile: from 0 to 1.

  // From the values of that kind's option. Each is a comma-separated list of COLUMN, or of COLUMN:FRACTION
  // for kQuantile, or of COLUMN:COLUMN for kCorr. Throws UsageError.
  static std::vector<Measure> parse(Kind kind, std::span<const std::string> lists);

  // As in "sum_bytes", "p90_bytes" or "corr_bytes_age".
  std::string name() const;
};

// A view of one key's totals.
struct Totals {
  std::uint64_t count;
  std::string_view accumulators;
};

// Missing cells are left out. Any other cell must be a number, but for a minimum or maximum it may be a time,
// and for kDistinct any text.
class Measures {
 public:
  using ByKey = Pipeline<detail::KeysAndStates<std::string_view, Totals>, std::string_view, Totals>;

  // Written as a cell for each measure, which is empty where the key has too few values for it.
  struct Results {
    std::string_view outputs;  // How each cell comes of the accumulators.
    std::uint64_t count;
    std::string_view accumulators;

    void write_cells(RowWriter& row) const;
  };

  // Throws UsageError if a quantile's fraction is out of range.
  explicit Measures(const std::vector<Measure>& measures);

  // Collective. Gives each minimum and maximum the type that its column has in `table`, unless that is text.
  void keep_types_of(const Table& table);

  // The rows that by_key() needs: `keys`, and then the measures' columns, each in its quickest form.
  Table select(const Table& table, std::vector<std::string> keys) const;
  // Each returns `before`, followed by: the columns that rows must end with; the names of the results.
  std::vector<std::string> columns_after(std::vector<std::string> before) const;
  std::vector<std::string> names_after(std::vector<std::string> before) const;
  Schema schema_after(Schema before) const;

  // Records of each key, which is text, and its Totals. A RowKey of no columns gives one record, even if
  // there are no rows.
  ByKey by_key(const Table& table, const KeySource& key) const;

  Results results(Totals totals) const { return {outputs_, totals.count, totals.accumulators}; }
  // The sum behind a kSum or kMean measure; 0 where the key had no values.
  Decimal sum(Totals totals, std::size_t measure) const;

 private:
  std::shared_ptr<const MeasureLayout> layout_;
  std::string_view outputs_;  // Of layout_.
};

}  // namespace rankfold
