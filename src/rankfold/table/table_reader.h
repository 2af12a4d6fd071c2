// Reads a job's inputs as the rows of one table, on all ranks at once. Each file has its own format,
// dialect and column order.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/io/input/block_reader.h"
#include "rankfold/table/formats/csv/csv_quoting.h"
#include "rankfold/table/scanner.h"

namespace rankfold {

struct ReadRounds;

struct RowHandler {
  // As for BlockHandler.
  std::function<void(Segment segment, double fraction)> begin_segment;
  std::function<void()> end_segment;
  decltype(RowSink::use) use;
  ReadRounds* rounds = nullptr;
};

// Reads as much of the file as that takes. `wanted` is as for detect_layout().
TableLayout layout_of_file(const Inputs& inputs, std::size_t file, const TableOptions& options,
                           std::span<const std::string> wanted);

class TableReader {
 public:
  // `inputs` outlives the reader.
  TableReader(World& world, PagePool& pool, const Inputs& inputs, TableOptions options, TableQuery query);
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;

  // Collective. Adds the table's own columns to the query, and returns their names: those of the first
  // file that has any. A JSON key may first appear in any row, so with `search`, JSONL is read through.
  const std::vector<std::string>& add_all_columns(bool search);

  // Collective.
  void read(BadRecords& bad_records, const RowHandler& handler);
  // After read(): the line of the first file's header if titles were passed over to find it, and else 0.
  std::uint64_t header_line() const { return header_line_; }

 private:
  struct OpenFile {
    std::size_t file;
    TableLayout layout;
    std::unique_ptr<TableScanner> scanner;
  };

  bool is_hdf5() const;
  OpenFile& open(std::size_t file);
  void for_each_block(BadRecords& bad_records, const RowHandler& handler,
                      const std::function<void(const Block&)>& use);
  std::vector<std::string> search_json_columns();
  void read_text(BadRecords& bad_records, const RowHandler& handler);
  void read_hdf5(BadRecords& bad_records, const RowHandler& handler);

  World& world_;
  PagePool& pool_;
  const Inputs& inputs_;
  TableOptions options_;
  TableQuery query_;
  std::vector<std::string> wanted_;
  RowSink sink_;
  std::uint64_t header_line_ = 0;
  std::deque<OpenFile> recent_;
  std::deque<CsvQuoting> quotings_;  // One for each dialect that has been met.
};

}  // namespace rankfold
