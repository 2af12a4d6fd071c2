// The forms in which rows are written.
#pragma once

#include <cstdint>
#include <string_view>

namespace rankfold {

enum class RowFormat : std::uint8_t {
  kLines,  // Cells as they are, between tabs.
  kTsv,    // Likewise, until a cell or a row needs quotes: from that page on it is kQuotedTsv.
  kQuotedTsv,
  kCsv,
  kSpreadsheetCsv,
  kJsonl,
  kTagged,  // For a destination that needs each cell's type: see tagged_cells.h.
};

constexpr bool is_csv(RowFormat format) {
  return format == RowFormat::kCsv || format == RowFormat::kSpreadsheetCsv;
}

// Takes the first row, with its line end, off whole rows.
std::string_view take_row(RowFormat format, std::string_view& rows);

}  // namespace rankfold
