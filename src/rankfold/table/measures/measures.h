// The count, and any number of exact sums, means, minima and maxima, for each key of a table, in one pass.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/table.h"

namespace rankfold {

struct Measure {
  enum class Kind : std::uint8_t { kSum, kMin, kMax, kMean };

  Kind kind;
  std::string column;

  // As in "sum_bytes".
  std::string name() const;
};

// A view of one key's totals.
struct Totals {
  std::uint64_t count;
  std::string_view accumulators;
};

class Measures;

// What one row adds. Its cells are read as it is encoded, which may throw BadRecord.
struct Terms {
  const Measures* measures;
  const Row* row;
};

template <>
struct Codec<Terms>;

// Missing cells are left out. Any other cell must be a number, or for a minimum or maximum may be a time.
class Measures {
 public:
  // Written as a cell for each measure, which is empty where the key had no values.
  struct Results {
    std::string_view kinds;  // A byte each.
    std::string_view accumulators;

    void write_cells(RowWriter& row) const;
  };

  explicit Measures(std::vector<Measure> measures);

  // Each returns `before`, followed by: the columns that rows must end with; the names of the results.
  std::vector<std::string> columns_after(std::vector<std::string> before) const;
  std::vector<std::string> names_after(std::vector<std::string> before) const;
  Schema schema_after(Schema before) const;

  // Records of key(row), which is text, and its Totals.
  template <class Key>
  auto by_key(const Table& table, Key key) const {
    return table
        .then<std::string_view, Terms>("",
                                       [key, measures = *this](const Row& row, auto& emit) mutable {
                                         emit(key(row), Terms{&measures, &row});
                                       })
        .template fold_by_key<Totals>(list_.empty() ? "count by key" : "measure by key", make_folder());
  }

  Results results(Totals totals) const { return {kinds_, totals.accumulators}; }
  // The sum behind a kSum or kMean measure; 0 where the key had no values.
  Decimal sum(Totals totals, std::size_t measure) const;

 private:
  friend struct Codec<Terms>;

  char* put_terms(char* out, const Row& row) const;
  std::unique_ptr<Folder> make_folder() const;

  std::vector<Measure> list_;
  std::vector<std::size_t> offsets_;  // Of each accumulator, and of their end.
  std::string kinds_;
  std::size_t terms_size_;
};

// Without a size, which the measures know.
template <>
struct Codec<Terms> {
  static std::size_t bound(const Terms& terms) { return terms.measures->terms_size_; }
  template <Form>
  static char* put(char* out, const Terms& terms) {
    return bound(terms) == 0 ? out : terms.measures->put_terms(out, *terms.row);
  }
};

}  // namespace rankfold
