// Works out from a file's name and first bytes what kind of table it holds, and with which columns.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/base/cell_type.h"
#include "rankfold/table/formats/csv/marks.h"
#include "rankfold/table/options.h"
#include "rankfold/table/passed_over.h"
#include "rankfold/text/numbers.h"

namespace rankfold {

struct DumpLayout;
struct EdgeLayout;

struct TableLayout {
  TableFormat format = TableFormat::kText;
  // Empty if the file has no rows. For JSONL, the paths that the head has; later rows may have more.
  std::vector<std::string> names{};
  std::vector<CellType> types{};  // For each name. Those beyond have `other_type`.
  CellType other_type = CellType::kText;
  bool has_any_column = false;         // A row may have columns that `names` lacks.
  std::size_t data_start = 0;          // The bytes of titles and header.
  std::vector<NumberStyle> numbers{};  // For each name, in CSV and TSV.
  TableOptions::Totals totals = TableOptions::Totals::kRefuse;
  // For CSV and TSV. Rows may end in empty fields beyond the named ones, up to `width` fields.
  Dialect dialect{.quoted = false};
  std::size_t width = 0;
  bool has_header = true;         // Otherwise the columns are numbered, or named by --names or by the format.
  bool has_row_names = false;     // The first column has no name, as R and pandas write their index.
  std::string header{};           // Its text. A row that repeats it is passed over.
  std::uint64_t header_line = 0;  // Set only if there are titles above it.
  PassedOver above{};             // The lines above the header or the first row.
  std::string comment{};          // Lines that start so are passed over.
  bool doubts_quotes = false;     // Quotes are ordinary characters, but only for want of --quote.
  std::shared_ptr<const EdgeLayout> edges{};  // What a list of links says of its graph.
  std::shared_ptr<const DumpLayout> dump{};   // What a MediaWiki dump says of its wiki.
  // The fields that are costly. Their cells are worked out only when they are needed, as RecordParser says.
  std::vector<std::size_t> deferred{};
  std::vector<bool> empty_texts{};  // For each name of a computed table: has_empty_texts().

  CellType type_of(std::size_t field) const { return field < types.size() ? types[field] : other_type; }
  // As in ColumnOrigin.
  bool has_empty_texts(std::size_t field) const;
};

// The start of a file's text, after decompression and decoding.
struct TableHead {
  std::string_view path;
  std::string_view text;
  bool whole = true;

  // The line, from 1, of this byte of the text.
  std::uint64_t line_at(std::size_t offset) const;
  // Throws the Error that gives the path and that line, and then `message`.
  [[noreturn]] void refuse_at(std::size_t offset, std::string_view message) const;
};

// For a format of text. It depends on the file and the options alone, and never on what a job asks for.
// Returns nothing if it needs a longer head.
std::optional<TableLayout> detect_layout(const TableHead& head, const TableOptions& options);

// Returns the line at `start` without its end, and moves `start` to the next.
std::string_view take_head_line(std::string_view text, std::size_t& start);
// Moves `start` past the lines that are blank, or start with --comment or with one of `marks`. Returns those
// with a mark.
std::vector<std::string_view> marked_lines(std::string_view text, std::size_t& start,
                                           const TableOptions& options, std::string_view marks);
// Counts the lines of `text`, which stands above a table, by kind.
PassedOver lines_above(std::string_view text, const TableOptions& options, std::string_view marks);

}  // namespace rankfold
