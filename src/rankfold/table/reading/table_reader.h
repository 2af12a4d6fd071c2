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
#include "rankfold/table/formats/format.h"
#include "rankfold/table/reading/read_notes.h"
#include "rankfold/table/reading/scanner.h"

namespace rankfold {

struct RowHandler {
  // As for BlockHandler.
  std::function<void(Segment segment, double fraction)> begin_segment;
  std::function<void()> end_segment;
  decltype(RowSink::use) use;
  ReadRounds* rounds = nullptr;
};

// Reads as much of the file as that takes.
TableLayout layout_of_file(const Inputs& inputs, std::size_t file, const TableOptions& options);

class TableReader {
 public:
  // `inputs` outlives the reader.
  TableReader(World& world, PagePool& pool, const Inputs& inputs, TableOptions options, TableQuery query);
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;

  enum class Reach : std::uint8_t { kHead, kAllRows };

  // The rest are collective.
  // The format, names and types of the first file that has columns.
  TableLayout first_layout();
  // That file's columns. A JSON key may first appear in any row, so kAllRows reads JSONL through.
  Schema find_schema(Reach reach);

  void read(BadRecords& bad_records, const RowHandler& handler);
  // After read(): adds to the summary what was passed over.
  void report(Progress& progress) const;

 private:
  struct OpenFile {
    std::size_t file;
    TableLayout layout;
    std::unique_ptr<TableScanner> scanner;
  };

  const Format* format_of_files() const;
  OpenFile& open(std::size_t file);
  void for_each_block(BadRecords& bad_records, const RowHandler& handler,
                      const std::function<void(const Block&)>& use);
  std::vector<std::string> search_json_columns();
  void read_text(BadRecords& bad_records, const RowHandler& handler);
  void read_files(const Format& format, BadRecords& bad_records, const RowHandler& handler);

  World& world_;
  PagePool& pool_;
  const Inputs& inputs_;
  TableOptions options_;
  TableQuery query_;
  std::vector<std::string> wanted_;
  RowSink sink_;
  ReadNotes notes_;
  std::deque<OpenFile> recent_;
};

}  // namespace rankfold
