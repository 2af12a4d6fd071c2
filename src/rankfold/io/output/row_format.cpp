#include "rankfold/io/output/row_format.h"

#include <algorithm>

#include "rankfold/io/output/tagged_cells.h"

namespace rankfold {

std::string_view take_row(RowFormat format, std::string_view& rows) {
  const bool has_quoting = is_csv(format) || format == RowFormat::kQuotedTsv;
  const char* end = rows.data();
  for (bool is_quoted = false; end == rows.data() || end[-1] != '\n' || is_quoted;) {
    if (format == RowFormat::kTagged) {
      take_tagged(end);
    } else {
      const char* const line = end;
      end = rows.data() + rows.find('\n', static_cast<std::size_t>(line - rows.data())) + 1;
      if (has_quoting && std::count(line, end, '"') % 2 != 0) is_quoted = !is_quoted;
    }
  }
  const std::string_view row(rows.data(), end);
  rows.remove_prefix(row.size());
  return row;
}

}  // namespace rankfold
