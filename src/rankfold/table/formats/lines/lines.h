// Plain lines, and access logs.
#pragma once

#include "rankfold/table/formats/format.h"

namespace rankfold {

std::optional<TableLayout> detect_lines(const TableHead& head, std::size_t start,
                                        const TableOptions& options);
std::unique_ptr<RecordParser> make_line_parser(const TableLayout& layout, const ParserRequest& request);

// For a format without quoting: `parser` gets all lines but those that start with --comment.
std::unique_ptr<RecordParser> without_comments(const TableLayout& layout,
                                               std::unique_ptr<RecordParser> parser);

bool is_access_log_line(std::string_view line);
std::optional<TableLayout> detect_access_log(const TableHead& head, std::size_t start,
                                             const TableOptions& options);
std::unique_ptr<RecordParser> make_access_log_parser(const TableLayout& layout, const ParserRequest& request);

}  // namespace rankfold
