// How a file of JSON lines is known, and how its rows are written.
#include "rankfold/io/output/row_writer.h"
#include "rankfold/table/formats/jsonl/jsonl.h"
#include "rankfold/table/writing/table_output.h"

namespace rankfold {

bool is_json_line(std::string_view line) { return line.starts_with('{'); }

std::optional<TableLayout> detect_jsonl(const TableHead& head, std::size_t start,
                                        const TableOptions& /*options*/) {
  return TableLayout{.format = TableFormat::kJsonl,
                     .names = json_columns(json_paths(head.text.substr(start))),
                     .other_type = CellType::kNested,
                     .has_any_column = true,
                     .data_start = start};
}

RowFormat jsonl_rows(const TableOutput& output) {
  if (output.columns.empty()) return RowFormat::kLines;
  output.check_named_columns();
  return RowFormat::kJsonl;
}

}  // namespace rankfold
