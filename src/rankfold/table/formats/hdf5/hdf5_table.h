// Reads an HDF5 file as a table. Every dataset is a column, and so is each member of a compound. Only the
// columns that a job reads must be one-dimensional and equally long, so a file may hold anything beside them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/base/memory.h"
#include "rankfold/table/formats/hdf5/hdf5_cells.h"
#include "rankfold/table/formats/hdf5/hdf5_format.h"
#include "rankfold/table/formats/row_records.h"
#include "rankfold/table/reading/scanner.h"

namespace rankfold {

class Hdf5Table final : public TableFile {
 public:
  explicit Hdf5Table(const std::string& path);

  const TableLayout& layout() const override { return layout_; }
  // Of the longest column. A scan passes over the rows that its own columns lack.
  std::uint64_t rows() const override;
  std::uint64_t bytes_per_row() const override;
  void scan(RowRange range, TableScanner& scanner, Memory& memory) override;
  std::uint64_t row_of(const char* record) const override;

 private:
  struct Column {
    std::string path;  // In the file.
    std::optional<Hdf5Cells> cells{};
    std::string refusal{};   // Why it has no cells.
    bool stays_open = true;  // Between reads.
  };

  void add_group(const std::string& group, int depth);
  void add_object(const std::string& object, int depth);
  void name_columns();
  // Both throw Error if the columns make no table.
  Hdf5Cells& cells_of(std::size_t field);
  std::uint64_t rows_of(const std::vector<std::size_t>& fields);

  // How the columns are read, which is the same for all scans.
  struct Reading {
    std::vector<std::size_t> fields;  // None if the rows are only counted.
    std::uint64_t rows;
    // A call of the library costs as much as hundreds of cells, so wide tables are read ahead of the scan.
    std::size_t rows_ahead;
    std::size_t text_bytes;  // What one column may hold of uneven text.
    Lease datasets;
    Lease cells;
  };

  Reading plan_reading(const TableScanner& scanner, Memory& memory);
  // Chooses the columns that stay open.
  Lease lease_datasets(const std::vector<std::size_t>& fields, Memory& memory);
  // Has the columns hold the first rows of `range`, and returns where those that all hold end.
  std::uint64_t read_from(RowRange range, Reading& reading, const Memory& memory);
  void pass_on(std::size_t count, const Reading& reading, TableScanner& scanner);
  void make_whole_records(std::size_t count);

  std::string path_;
  Hdf5File file_;
  TableLayout layout_;
  std::vector<Column> columns_;
  std::optional<Reading> reading_;
  // The rows that are being passed on.
  std::uint64_t first_ = 0;
  RowRecords records_;
};

}  // namespace rankfold
