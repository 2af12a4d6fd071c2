// The table of formats. A format is a folder beside this file, and a row in format.cpp.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/formats/layout.h"
#include "rankfold/table/formats/parser.h"
#include "rankfold/table/schema.h"

namespace rankfold {

class Destination;
class Memory;
class PagePool;
class Quoting;
class TableScanner;
class World;
enum class RowFormat : std::uint8_t;
struct Outline;
struct TableOutput;

struct RowRange {
  std::uint64_t first;
  std::uint64_t end;
  std::uint64_t run_end;  // The rows before this one are likely to be scanned next.
};

// An open file of a format that is not text. Its splits are ranges of rows.
class TableFile {
 public:
  virtual ~TableFile() = default;

  virtual const TableLayout& layout() const = 0;
  virtual std::uint64_t rows() const = 0;
  // On average, once they are read.
  virtual std::uint64_t bytes_per_row() const = 0;
  // If rows are stored in groups that are best read whole: where each ends. None is empty.
  virtual std::span<const std::uint64_t> group_ends() const { return {}; }
  // Passes these rows through `scanner`. Only the range may differ between calls.
  virtual void scan(RowRange range, TableScanner& scanner, Memory& memory) = 0;
  // The number, from 0, of the row that has this record in the current scan().
  virtual std::uint64_t row_of(const char* record) const = 0;
};

// How text of a format is read. The reader cuts it into blocks of whole records.
struct TextSource {
  // Whether a file whose name says nothing has this format, by its first line. May be null.
  bool (*recognises)(std::string_view line) = nullptr;
  // For text from head.text[start] on. Nothing if it needs a longer head.
  std::optional<TableLayout> (*detect)(const TableHead& head, std::size_t start,
                                       const TableOptions& options) = nullptr;
  std::unique_ptr<RecordParser> (*make_parser)(const TableLayout& layout,
                                               const ParserRequest& request) = nullptr;
  // Where a line end may be part of a record, what tells. It and its result may be null.
  const Quoting* (*quoting)(const TableLayout& layout) = nullptr;
  // How many times the size of a record the parser's buffers may take.
  std::size_t parser_copies = 1;
  const Outline* outline = nullptr;  // Null where records are lines.
};

// How a format is written. A RowWriter makes pages of rows, and a Destination puts them in order.
struct TableSink {
  // Throws if the format cannot hold `output`.
  RowFormat (*choose_rows)(const TableOutput& output) = nullptr;
  // Collective.
  std::unique_ptr<Destination> (*open)(World& world, PagePool& pool, const TableOutput& output,
                                       RowFormat rows) = nullptr;
};

struct Format {
  TableFormat id;
  std::string_view name;     // For --format.
  std::string_view title{};  // For messages about a format that is not text.
  std::vector<std::string_view> endings{};

  // One of these two reads it.
  TextSource text{};
  std::unique_ptr<TableFile> (*open_file)(const std::string& path, const TableOptions& options,
                                          Memory& memory) = nullptr;

  TableSink sink{};                     // Empty if rankfold does not write it.
  Fidelity fidelity = Fidelity::kText;  // What its files keep.
};

std::span<const Format> all_formats();
const Format& format_of(TableFormat id);

// The format that the options state, or that the name's ending shows.
std::optional<TableFormat> named_format(std::string_view path, const TableOptions& options);
// Whether the name is like those that Hive and Trino give their files, whatever the format.
bool has_no_ending(std::string_view path);
// Whether a file of this name is meant to hold plain text.
bool has_text_ending(std::string_view path);
// Whether the text from head.text[start] on is read as a MediaWiki dump, whatever the file's name.
bool is_read_as_dump(const TableHead& head, std::size_t start, const TableOptions& options);
// The format of a text file: the named one, or else the one that its first line shows.
const Format& input_format(const TableHead& head, std::size_t start, const TableOptions& options);
// The format in which `path` is written. Throws UsageError if its ending names one that rankfold does not
// write.
const Format& output_format(std::string_view path);

}  // namespace rankfold
