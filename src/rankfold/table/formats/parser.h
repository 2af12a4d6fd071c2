// The parsers of the table formats. Each turns blocks of whole records into rows of the asked-for cells.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/batch.h"
#include "rankfold/table/formats/layout.h"

namespace rankfold {

// The readable bytes that must follow a block.
inline constexpr std::size_t kParserPadding = 64;

// Asks for column `field` of the layout in cell `slot` of each row.
struct CellSource {
  std::size_t field;
  std::size_t slot;
};

class RecordParser {
 public:
  virtual ~RecordParser() = default;

  // `block` is UTF-8, and comes without its final line end.
  virtual void parse(std::string_view block, RowBatch& batch) = 0;

  // Whether any row so far has had this column. Only JSON rows may lack one.
  virtual bool has_seen(std::size_t /*field*/) const { return true; }
};

std::unique_ptr<RecordParser> make_delimited_parser(const TableLayout& layout,
                                                    std::vector<CellSource> sources);
std::unique_ptr<RecordParser> make_line_parser(std::vector<CellSource> sources);
std::unique_ptr<RecordParser> make_access_log_parser(std::vector<CellSource> sources);
// With `complete`, the sources are meant to be all that the rows hold, and any other value is a bad record.
std::unique_ptr<RecordParser> make_jsonl_parser(const TableLayout& layout,
                                                const std::vector<CellSource>& sources, bool complete);

inline constexpr std::array<std::string_view, 9> kAccessLogColumns = {
    "host", "user", "time", "method", "url", "status", "bytes", "referrer", "agent"};
bool is_access_log_line(std::string_view line);

struct JsonPath {
  std::string path;
  bool filled = false;  // It has held something other than objects and null.
};

// Objects that are used as maps have no end of paths.
inline constexpr std::size_t kMostJsonPaths = 5000;

// The dotted paths in these lines of JSON, in order of first appearance, up to one more than kMostJsonPaths.
// An array is one value.
std::vector<JsonPath> json_paths(std::string_view lines);
// Each path once, without the objects whose values are listed.
std::vector<std::string> json_columns(const std::vector<JsonPath>& paths);

}  // namespace rankfold
