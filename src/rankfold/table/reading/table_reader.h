// Reads a job's inputs as the rows of one table, on all ranks at once. Each file has its own format,
// dialect and column order.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/io/input/block_reader.h"
#include "rankfold/table/formats/edges/matrix_checks.h"
#include "rankfold/table/formats/format.h"
#include "rankfold/table/reading/read_notes.h"
#include "rankfold/table/reading/scanner.h"

namespace rankfold {

struct Sparing;

// How one file is read, where the columns that are wanted differ from file to file.
struct FileRows {
  Selection selection;
  decltype(RowSink::use) use;
  // May be empty. It is offered each block of text first, and returns the length of the leading lines that it
  // has dealt with.
  std::function<std::size_t(std::string_view lines)> take_lines{};
};

struct RowHandler {
  // As for BlockHandler.
  std::function<void(Segment segment, double fraction)> begin_segment;
  std::function<void()> end_segment;
  decltype(RowSink::use) use;
  ReadRounds* rounds = nullptr;
  // If it is set, its result takes the place of the reader's selection and of `use`. It may be called again
  // for a file, and may change the layout.
  std::function<FileRows(const std::string& name, TableLayout& layout)> open_file{};
  // Set if an earlier pass has checked these rows. Those that are not chosen may then be left out.
  const Sparing* sparing = nullptr;
};

// Reads as much of the file as that takes.
TableLayout layout_of_file(const Inputs& inputs, std::size_t file, const TableOptions& options);

class TableReader {
 public:
  // `inputs` outlives the reader.
  TableReader(World& world, PagePool& pool, const Inputs& inputs, TableQuery query);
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
    Lease columns;
    TableLayout layout;
    TableQuery query;
    RowSink sink;
    decltype(FileRows::take_lines) take_lines{};
    std::optional<TableScanner> scanner{};
  };

  void recognise_parquet();
  const Format* format_of_files();
  std::unique_ptr<OpenFile> bind(std::size_t file, TableLayout layout) const;
  OpenFile& open(std::size_t file);
  void for_each_block(BadRecords& bad_records, const RowHandler& handler,
                      const std::function<void(const Block&)>& use);
  std::vector<std::string> search_json_columns();
  bool scan_chosen(const Block& block, OpenFile& file, const Sparing& sparing) const;
  void read_text(BadRecords& bad_records, const RowHandler& handler);
  void read_files(const Format& format, BadRecords& bad_records, const RowHandler& handler);

  World& world_;
  PagePool& pool_;
  const Inputs& inputs_;
  TableOptions options_;
  TableQuery query_;
  std::vector<std::string> wanted_;
  RowSink sink_;
  decltype(RowHandler::open_file) open_file_;
  ReadNotes notes_;
  MatrixChecks matrices_;
  std::deque<std::unique_ptr<OpenFile>> recent_;
};

}  // namespace rankfold
