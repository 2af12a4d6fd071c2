// Tables as datasets of Rows: CSV, TSV, JSONL, access logs and HDF5. docs/tables.md says how they are read.
//
//   read_table(job, job.inputs(), {"contributor", "year(timestamp)"})
//       .map([](const Row& row) { return std::pair(row[0], row[1]); })
//
// A function that throws BadRecord gets the row's file and line added, or the row is skipped under
// --skip-bad.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "rankfold/dataset/job.h"
#include "rankfold/table/columns.h"    // IWYU pragma: export
#include "rankfold/table/options.h"    // IWYU pragma: export
#include "rankfold/table/row.h"        // IWYU pragma: export
#include "rankfold/table/row_cells.h"  // IWYU pragma: export
#include "rankfold/table/row_key.h"    // IWYU pragma: export

namespace rankfold {
namespace detail {

struct TableRows : Root<Rows> {
  template <class Emit>
  void operator()(const Rows& rows, Emit& emit) const {
    for (std::size_t i = 0; i < rows.size; ++i) {
      try {
        emit(rows[i]);
      } catch (const BadRecord& cause) {
        rows.reject(i, cause);
      }
    }
  }
};

}  // namespace detail

// In input order. A Row is a view: map it to its cells, or to Cells, before a step that keeps records.
using Table = Pipeline<detail::TableRows, Row>;

// Rows of `columns`: names, or time functions such as "year(time)". No other column is parsed.
Table read_table(Job& job, const std::vector<std::string>& inputs, std::vector<std::string> columns,
                 const TableOptions& options = {});

// Rows of `columns`, then the record's whole text.
Table read_records(Job& job, const std::vector<std::string>& inputs, std::vector<std::string> columns,
                   const TableOptions& options = {});

// A table whose rows are passed on, and not only looked at.
struct WholeTable {
  Table rows;                        // The keys, then the columns.
  std::vector<std::string> columns;  // Their names.
  std::size_t key_count = 0;

  // A function from a Row to the Cells of its columns.
  auto cells() const {
    return [first = key_count](const Row& row) { return Cells(row.cells().subspan(first)); };
  }

  // Likewise, and the names, but without those columns that are named in `left_out`.
  auto cells_without(const std::vector<std::string>& left_out) const {
    return [first = key_count, kept = other_columns(columns, left_out),
            cells = std::vector<std::string_view>()](const Row& row) mutable {
      cells.clear();
      for (const std::size_t column : kept) cells.push_back(row[first + column]);
      return Cells(cells);
    };
  }
  std::vector<std::string> columns_without(const std::vector<std::string>& left_out) const;
};

// Rows of `keys`, then of `columns`, or of all the table's columns if that is empty.
WholeTable read_whole_table(Job& job, const std::vector<std::string>& inputs, std::vector<std::string> keys,
                            std::vector<std::string> columns = {}, const TableOptions& options = {});

}  // namespace rankfold
