// Fills a scanner's batches from the readers of a file's columns, one column at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/table/formats/parquet/reading/column_reader.h"
#include "rankfold/table/formats/row_records.h"
#include "rankfold/table/reading/scanner.h"

namespace rankfold::parquet::reading {

struct WantedColumn {
  std::size_t field = 0;
  std::string name{};
  Forms forms{};
  std::vector<CellSource> sources{};  // Those of one form are together.
  std::unique_ptr<ColumnReader> reader{};
};

class BatchFiller {
 public:
  // If `scanner` needs whole records, the columns are all the table's, in order, and each has the form of
  // text.
  BatchFiller(std::vector<WantedColumn> columns, const TableScanner& scanner, const Memory& memory);

  const std::vector<WantedColumn>& columns() const { return columns_; }
  // The one that was being read when something was thrown.
  const WantedColumn* current() const { return current_; }

  void skip(std::uint64_t rows);
  // Passes on the rows from `first` up to `end`, which count from the start of the readers' group.
  void pass_on(std::uint64_t first, std::uint64_t end, RowBatch& batch);
  // For a row of the batch in hand: its number, counted likewise.
  std::uint64_t row_of(const char* record) const;

 private:
  void fill(WantedColumn& column, std::size_t rows, RowBatch& batch);
  void refuse_long_rows(std::size_t rows, RowBatch& batch);
  void make_records(std::size_t rows, RowBatch& batch);
  std::size_t drop_bad_rows(std::size_t rows, RowBatch& batch);

  std::vector<WantedColumn> columns_;
  bool whole_records_;
  std::size_t longest_row_;
  const WantedColumn* current_ = nullptr;
  // The batch in hand.
  std::uint64_t first_ = 0;
  std::vector<BadRow> bad_;
  std::vector<const WantedColumn*> columns_of_bad_;
  std::vector<std::string_view> texts_;  // For whole records: the cells, row by row.
  RowRecords records_;
};

}  // namespace rankfold::parquet::reading
