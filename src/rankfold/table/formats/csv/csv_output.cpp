// How the rows of CSV and TSV are written.
#include "rankfold/io/output/quoting.h"
#include "rankfold/table/formats/csv/csv.h"
#include "rankfold/table/writing/table_output.h"

namespace rankfold {

RowFormat csv_rows(const TableOutput& output) {
  if (output.columns.empty()) return RowFormat::kLines;
  return output.for_spreadsheet ? RowFormat::kSpreadsheetCsv : RowFormat::kCsv;
}

RowFormat tsv_rows(const TableOutput& output) {
  if (output.columns.empty()) return RowFormat::kLines;
  output.refuse_spreadsheet();
  return !output.omit_header && header_needs_quotes(output.columns) ? RowFormat::kQuotedTsv : RowFormat::kTsv;
}

}  // namespace rankfold
