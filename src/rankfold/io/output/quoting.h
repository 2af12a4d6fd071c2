// When cells and headers of CSV and TSV get quotes, so that a reader finds in the file what was written.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/base/pages.h"
#include "rankfold/io/output/row_format.h"

namespace rankfold {

// find_first_of() would call memchr for each byte.
template <char... kBytes>
bool has_byte(std::string_view text) {
  return std::ranges::any_of(text, [](char byte) { return ((byte == kBytes) || ...); });
}

// Whether TSV cannot hold the text without quotes.
inline bool breaks_tsv(std::string_view text) { return has_byte<'\t', '\n', '\r'>(text); }

// The most bytes that put_delimited() writes.
constexpr std::size_t quoted_bound(std::string_view cell) { return (2 * cell.size()) + 3; }

// Writes one of a row's `columns` cells, with quotes as RFC 4180 has them if it needs any.
char* put_delimited(char* out, std::string_view cell, RowFormat format, std::size_t columns);

// Where the cell starts whose quotes keep a reader from passing over `row` as blank, as the header repeated,
// or as a spreadsheet's totals; npos if it needs none.
std::size_t cell_to_guard(std::string_view row, char separator, std::string_view header);

// The line that names the columns; empty for JSONL. For kTsv, no name may need quotes.
std::string header_line(RowFormat format, const std::vector<std::string>& columns);
bool header_needs_quotes(const std::vector<std::string>& columns);

// Turns kTsv into kQuotedTsv.
Page requote(PagePool& pool, Page plain);

}  // namespace rankfold
