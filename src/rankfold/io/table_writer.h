// Writes one table from all ranks, in the format that its path's ending names.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/io/compression.h"
#include "rankfold/io/destination.h"
#include "rankfold/io/row_writer.h"

namespace rankfold {

struct TableOutput {
  std::string path;  // Empty or "-" for standard output.
  // Without names, the rows are written as plain lines, whatever the ending.
  std::vector<std::string> columns;
  bool for_spreadsheet = false;
};

class TableWriter {
 public:
  // Collective.
  TableWriter(World& world, PagePool& pool, TableOutput output);

  RowWriter& rows() { return rows_; }
  // The rows since the last call are this segment. Every segment is ended on exactly one rank.
  void end_segment(Segment segment);
  struct Counts {
    std::uint64_t rows;
    std::uint64_t blank_rows;  // As in RowWriter.
  };
  // Collective.
  Counts commit();

 private:
  std::unique_ptr<Destination> open_plain(RowFormat format);

  World& world_;
  PagePool& pool_;
  TableOutput output_;
  Compression compression_;
  RowWriter rows_;
  RowFormat first_format_;
  // With compression, the table goes to a file of its own first.
  FileDestination* uncompressed_ = nullptr;
  std::unique_ptr<Destination> destination_;
};

}  // namespace rankfold
