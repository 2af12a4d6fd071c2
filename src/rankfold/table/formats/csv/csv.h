// CSV and TSV.
#pragma once

#include "rankfold/table/formats/format.h"

namespace rankfold {

bool is_tsv_line(std::string_view line);
std::optional<TableLayout> detect_csv(const TableHead& head, std::size_t start, const TableOptions& options);
std::optional<TableLayout> detect_tsv(const TableHead& head, std::size_t start, const TableOptions& options);
std::unique_ptr<RecordParser> make_delimited_parser(const TableLayout& layout, const ParserRequest& request);

RowFormat csv_rows(const TableOutput& output);
RowFormat tsv_rows(const TableOutput& output);
const Quoting* delimited_quoting(const TableLayout& layout);

}  // namespace rankfold
