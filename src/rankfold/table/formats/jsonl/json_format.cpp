// How a file of JSON lines is known, and how its rows are written.
#include <fmt/core.h>

#include "rankfold/io/output/row_writer.h"
#include "rankfold/table/formats/jsonl/jsonl.h"
#include "rankfold/table/writing/table_output.h"
#include "rankfold/text/ascii.h"

namespace rankfold {
namespace {

void refuse_json_document(const TableHead& head, std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (text.starts_with('[')) {
    throw Error(fmt::format("{}: holds a JSON array, not one object a line. Convert it with: jq -c '.[]'",
                            head.path));
  }
  if (trim(text.substr(0, text.find_first_of("\r\n"))) == "{") {
    throw Error(
        fmt::format("{}: holds indented JSON, not one object a line. Convert it with: jq -c .", head.path));
  }
}

}  // namespace

bool is_json_line(std::string_view line) { return line.starts_with('{'); }

std::optional<TableLayout> detect_jsonl(const TableHead& head, std::size_t start,
                                        const TableOptions& /*options*/) {
  refuse_json_document(head, head.text.substr(start));
  return TableLayout{.format = TableFormat::kJsonl,
                     .names = json_columns(json_paths(head.text.substr(start))),
                     .has_any_column = true,
                     .data_start = start};
}

RowFormat jsonl_rows(const TableOutput& output) {
  if (output.columns.empty()) return RowFormat::kLines;
  output.check_named_columns();
  return RowFormat::kJsonl;
}

}  // namespace rankfold
