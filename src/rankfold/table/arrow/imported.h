// Arrays that came in through Arrow's C interface, as rows. They are not copied, and are released with this
// object.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "rankfold/table/arrow/types.h"

namespace rankfold {
class Memory;
class RowBatch;
class RowWriter;
}  // namespace rankfold

namespace rankfold::arrow {

// A struct array is a table of its members. Any other array is a table of one column.
class Imported {
 public:
  // Names and types. A column has no type if it is of Arrow's type null.
  using Columns = std::vector<std::pair<std::string, std::optional<CellType>>>;

  // `subject` begins the message of any Error. The first reads the stream to its end.
  Imported(std::string subject, Owned<ArrowArrayStream> stream);
  Imported(std::string subject, const ArrowSchema& schema, Owned<ArrowArray> array);

  Columns columns() const;
  std::uint64_t rows() const { return starts_.back(); }

  // Writes the rows from `first` up to `end`.
  void write(std::uint64_t first, std::uint64_t end, const Memory& memory, RowWriter& writer) const;
  // Those of all rows add up to a number that only the same values are likely to give.
  std::uint64_t digest(std::uint64_t first, std::uint64_t end) const;

 private:
  struct Run;

  void read_schema(const ArrowSchema& schema);
  void add(Owned<ArrowArray> batch);
  template <class F>
  void for_each_run(std::uint64_t first, std::uint64_t end, F f) const;
  template <class F>
  void with_slots(const Run& run, std::size_t column, std::span<std::int64_t> places, RowBatch& room,
                  F f) const;

  std::string subject_;
  Type type_;  // A struct of the columns.
  bool is_one_array_ = false;
  std::vector<Owned<ArrowArray>> batches_;
  std::vector<std::uint64_t> starts_{0};  // The first row of each batch, and then the end.
};

}  // namespace rankfold::arrow
