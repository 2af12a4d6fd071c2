// What a user says about how tables are read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace rankfold {

// formats/format.cpp has a row for each.
enum class TableFormat : std::uint8_t {
  kText,
  kCsv,
  kTsv,
  kJsonl,
  kAccessLog,
  kHdf5,
  kEdges,
  kAdjacency,
  kMatrixMarket,
  kPages,
  kDataset,
  kParquet,
  kMediaWiki
};

// What is not set is worked out for each file.
struct TableOptions {
  // What a row such as "Total,,1234" is.
  enum class Totals : std::uint8_t { kRefuse, kSkip, kKeep };
  enum class Quote : std::uint8_t { kDouble, kBackslash, kNone };
  // What the rows of a MediaWiki dump are. api/wiki.h describes pages and articles.
  enum class WikiRows : std::uint8_t { kRevisions, kPages, kArticles, kLines };

  // As the delimiter: any run of spaces and tabs.
  static constexpr char kWhitespace = '\0';

  std::optional<TableFormat> format{};
  // For a file whose name and options do not say. Without it, the first line decides.
  std::optional<TableFormat> unnamed_format{};
  std::optional<char> delimiter{};
  std::optional<Quote> quote{};
  std::optional<char> decimal_mark{};
  bool header = false;  // The first row is one, even if it looks like data.
  bool no_header = false;
  std::vector<std::string> names{};  // Of the columns of a file that has no header. Each is NAME[,NAME...].
  std::size_t skip_lines = 0;        // Above the header.
  std::string comment{};             // Lines that start so are passed over.
  Totals totals = Totals::kRefuse;
  std::vector<std::string> na{};     // Cells that are missing.
  std::vector<std::string> types{};  // Each is COLUMN:TYPE[,...], or "auto".
  std::string time_format{};
  std::vector<std::string> where{};   // Each is "COLUMN OP VALUE".
  std::vector<std::string> let{};     // Each is "NAME=EXPRESSION".
  std::vector<std::string> filter{};  // Each is an expression.
  WikiRows wiki_rows = WikiRows::kRevisions;

  bool operator==(const TableOptions&) const = default;
};

}  // namespace rankfold
