// Reads an HDF5 file as a table. Every dataset is a column, and so is each member of a compound. Only the
// columns that a job reads must be one-dimensional and equally long, so a file may hold anything beside them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/table/formats/hdf5/hdf5_cells.h"
#include "rankfold/table/formats/hdf5/hdf5_format.h"
#include "rankfold/table/reading/scanner.h"

namespace rankfold {

class Hdf5Table final : public TableFile {
 public:
  explicit Hdf5Table(const std::string& path);

  const TableLayout& layout() const override { return layout_; }
  // Of the longest column. A scan passes over the rows that its own columns lack.
  std::uint64_t rows() const override;
  std::uint64_t bytes_per_row() const override;
  void scan(std::uint64_t first, std::size_t count, bool whole_records, TableScanner& scanner) override;
  std::uint64_t row_of(const char* record) const override;

 private:
  struct Column {
    std::string path;  // In the file.
    std::optional<Hdf5Cells> cells{};
    std::string refusal{};  // Why it has no cells.
  };

  void add_group(const std::string& group, int depth);
  void add_object(const std::string& object, int depth);
  void name_columns();
  // Both throw Error if the columns make no table.
  Hdf5Cells& cells_of(std::size_t field);
  std::uint64_t rows_of(const std::vector<std::size_t>& fields);
  void make_records(std::size_t count, bool whole_records);

  std::string path_;
  Hdf5File file_;
  TableLayout layout_;
  std::vector<Column> columns_;
  // The current scan.
  std::uint64_t first_ = 0;
  std::string records_;
  std::vector<std::size_t> record_starts_;
};

}  // namespace rankfold
