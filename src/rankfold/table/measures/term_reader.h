// Reads the cells that measures need as terms, a column of a batch at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "rankfold/table/keys/batch_keys.h"
#include "rankfold/table/measures/layout.h"
#include "rankfold/table/measures/quick_terms.h"

namespace rankfold {

// The steps that read one table share a reader, so that a batch is read once, and a bad row is left out by
// all.
class TermReader {
 public:
  // Each step that reads has one of these bits.
  enum Client : std::uint8_t { kTotals = 1, kQuantiles = 2, kDistinct = 4 };

  explicit TermReader(std::shared_ptr<const MeasureLayout> layout)
      : layout_(std::move(layout)), habits_(layout_->number_columns.size()) {}

  // The rows that are not bad, each with a term for each number column. They last until the next batch.
  RowInputs read(const Rows& rows, Client client);
  void end_segment() { batch_ = nullptr; }

 private:
  // What a column's earlier cells suggest for the next. It changes the speed, and never a value.
  struct Habit {
    bool has_long_texts = false;
    unsigned scale = 0;
    unsigned float_scale = 0;
  };

  void read_column(const Rows& rows, std::size_t column, std::size_t first_row);
  TagSet read_usual_cells(const Rows& rows, std::size_t column, CellColumn cells);
  void choose_float_scale(CellColumn cells, Habit& habit) const;
  Term read_any_cell(const Rows& rows, std::size_t row, std::size_t column);
  std::size_t cell_of(const Rows& rows, std::size_t column) const {
    return rows.shape->names.size() - habits_.size() + column;
  }

  std::shared_ptr<const MeasureLayout> layout_;
  std::vector<Habit> habits_;

  const RowBatch* batch_ = nullptr;                  // The last one that was read,
  unsigned served_ = 0;                              // and the clients that have had it.
  std::vector<Term> terms_;                          // By rows.
  std::array<Term, CellColumn::kMostCells> column_;  // Those that are being read.
  std::vector<WideTerm> wide_terms_;
  std::vector<std::uint32_t> all_rows_;
  std::vector<std::uint32_t> bad_rows_;
  std::vector<std::uint32_t> good_rows_;  // Only if some are bad.
};

}  // namespace rankfold
