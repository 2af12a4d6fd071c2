// Tables in HDF5 files: a group of equally long one-dimensional datasets, one a column, or one dataset of
// compound elements. A column of very uneven text is a group of `bytes` and `offsets`, in which value i
// is bytes[offsets[i]:offsets[i + 1]].
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/io/hdf5/hdf5.h"
#include "rankfold/table/formats/hdf5/hdf5_format.h"
#include "rankfold/table/reading/scanner.h"

namespace rankfold {

// The name under which a column is stored: HDF5 keeps '/' and "." for paths, so they are written as in URLs.
std::string hdf5_column_name(std::string_view column);

class Hdf5Table final : public TableFile {
 public:
  // Throws Error if the file is not a table.
  explicit Hdf5Table(const std::string& path);

  const TableLayout& layout() const override { return layout_; }
  std::uint64_t rows() const override { return rows_; }
  std::uint64_t bytes_per_row() const override;
  void scan(std::uint64_t first, std::size_t count, bool whole_records, TableScanner& scanner) override;
  std::uint64_t row_of(const char* record) const override;

 private:
  struct Column {
    Hdf5Dataset values;
    std::optional<Hdf5Dataset> offsets;
  };
  // The cells of one column as text, one after another.
  struct Cells {
    std::string text;
    std::vector<std::uint64_t> ends;  // Starts with 0.
  };

  void add_column(const std::string& name, Column column);
  void read(std::size_t field, std::size_t count, Cells& cells) const;

  std::string path_;
  Hdf5File file_;
  TableLayout layout_;
  std::vector<Column> columns_;
  std::uint64_t rows_ = 0;
  // The current scan.
  std::uint64_t first_ = 0;
  std::string records_;
  std::vector<std::size_t> record_starts_;
};

}  // namespace rankfold
