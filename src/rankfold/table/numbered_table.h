// The rows of a table with their numbers, for a command that first looks at all rows and then passes some on.
//
//   choose_rows(table, {}, [](NumberedTable& rows) {
//     const std::uint64_t count = rows.count();
//     return only_if([count](std::uint64_t number) { return number + 10 >= count; });
//   })
//
// Files are read again for each look. Standard input and a computed table are kept, in memory or on scratch.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/dataset/numbered.h"
#include "rankfold/table/table.h"

namespace rankfold {

// What a command needs to see of a row in order to choose it.
struct LookedAt {
  std::vector<std::string> keys{};  // Columns, as text.
  bool has_whole_row = false;       // After them come all cells, as they are passed on.
  std::vector<CellForm> forms{};    // Of the first keys. Each must give text.
};

// All functions but whole() are collective. Numbers count the rows that pass the table's tests, from 0.
class NumberedTable {
 public:
  // Reads no rows yet.
  NumberedTable(const Table& table, LookedAt looked_at, Fidelity fidelity);

  // Has the schema of the rows that are passed on, and the writer for their Cells.
  const WholeTable& whole() const { return whole_; }

  // The first look counts the rows too, so this saves a pass if it comes before the others. It keeps
  // summarize(row) for each row, which must not throw BadRecord. A row begins with the cells that are
  // looked at. `label` tells one function from another in a checkpoint.
  Numbered<std::string_view> summaries(const std::string& label,
                                       std::function<std::string_view(const Row&)> summarize);
  std::uint64_t count();
  // The chosen rows, or all, as summaries() sees them.
  NumberedRecords<Row> keys(Choice choice = {});
  // The chosen rows, or all, as the Cells of whole()'s columns. An output does not copy them into a
  // checkpoint, but reads them again.
  auto rows(Choice choice = {}) {
    return whole_rows(std::move(choice)).map([cells = whole_.cells()](std::uint64_t number, const Row& row) {
      return std::pair(number, cells(row));
    });
  }

 private:
  bool is_kept();
  Numbered<Row> counted(const Table& rows, std::size_t unused_cells);
  NumberedRecords<Row> whole_rows(Choice choice);

  LookedAt looked_at_;
  Fidelity fidelity_;
  WholeTable whole_;
  Table wide_;    // The same rows, with their keys in the forms that a look needs.
  Table narrow_;  // The same rows, with as few cells as will do for a look.
  std::shared_ptr<RecordDirectory> directory_;
  std::optional<Numbered<Row>> kept_;
};

// The rows of `table` that choose() asks for, whole and in order. It is called when they are first needed,
// and after an output has been opened for them.
Table choose_rows(const Table& table, LookedAt looked_at, std::function<Choice(NumberedTable& rows)> choose);

}  // namespace rankfold
