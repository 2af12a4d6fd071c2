// Works out from a file's name and first bytes what kind of table it holds, and with which columns.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/formats/csv/marks.h"
#include "rankfold/table/options.h"
#include "rankfold/text/numbers.h"

namespace rankfold {

struct TableLayout {
  TableFormat format = TableFormat::kText;
  // Empty if the file has no rows. For JSONL, the paths that the head has; later rows may have more.
  std::vector<std::string> names;
  std::size_t data_start = 0;        // The bytes of titles and header.
  std::vector<NumberStyle> numbers;  // For each name, in CSV and TSV.
  TableOptions::Totals totals = TableOptions::Totals::kRefuse;
  // For CSV and TSV. Rows may end in empty fields beyond the named ones, up to `width` fields.
  Dialect dialect{.quoted = false};
  std::size_t width = 0;
  std::uint64_t header_line = 0;  // Set only if there are titles above it.
};

// The start of a file's text, after decompression and decoding.
struct TableHead {
  std::string_view path;
  std::string_view text;
  bool whole = true;
};

// The format that the options state or the name's ending shows.
std::optional<TableFormat> named_format(std::string_view path, const TableOptions& options);

// `wanted` holds the columns that the user has named, which settle some doubts. Returns nothing if it needs
// a longer head.
std::optional<TableLayout> detect_layout(const TableHead& head, const TableOptions& options,
                                         std::span<const std::string> wanted);

// The part of detect_layout for CSV and TSV, whose header is at or after head.text[start].
std::optional<TableLayout> detect_header(const TableHead& head, std::size_t start, TableFormat format,
                                         const TableOptions& options, std::span<const std::string> wanted);

}  // namespace rankfold
