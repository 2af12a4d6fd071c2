// JSON lines.
#pragma once

#include "rankfold/table/formats/format.h"

namespace rankfold {

bool is_json_line(std::string_view line);
std::optional<TableLayout> detect_jsonl(const TableHead& head, std::size_t start,
                                        const TableOptions& options);
std::unique_ptr<RecordParser> make_jsonl_parser(const TableLayout& layout, const ParserRequest& request);
RowFormat jsonl_rows(const TableOutput& output);

// simdjson takes four bytes for each token of a record. Escapes are undone in one buffer, and kept in
// another.
inline constexpr std::size_t kJsonParserCopies = 6;

struct JsonPath {
  std::string path;
  bool filled = false;  // It has held something other than objects and null.
};

// Objects that are used as maps have no end of paths.
inline constexpr std::size_t kMostJsonPaths = 5000;
inline constexpr std::size_t kMostJsonPathBytes = std::size_t{1} << 20;
constexpr bool has_too_many_paths(std::size_t count, std::size_t bytes) {
  return count > kMostJsonPaths || bytes > kMostJsonPathBytes;
}
// The parser recurses along a path that is asked for. Other values may nest to any depth.
inline constexpr std::size_t kDeepestJsonPath = 1000;

// The dotted paths in these lines of JSON, in order of first appearance, up to the first that is too many.
// An array is one value.
std::vector<JsonPath> json_paths(std::string_view lines);
// Each path once, without the objects whose values are listed.
std::vector<std::string> json_columns(const std::vector<JsonPath>& paths);

}  // namespace rankfold
