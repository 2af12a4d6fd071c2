// Reads the blocks of one file as rows: finds the asked-for columns in its layout, runs its parser, applies
// --na, --types and --where, and works out the time functions.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/batch.h"
#include "rankfold/table/formats/layout.h"
#include "rankfold/table/formats/parser.h"
#include "rankfold/table/reading/column_index.h"
#include "rankfold/table/reading/query.h"
#include "rankfold/table/row.h"

namespace rankfold {

struct RowSink {
  std::function<void(const Rows& rows)> use;
  // Gets the bad records in order, by where they start in the block.
  std::function<void(const char* record, const BadRecord& cause)> reject;
};

// What a file says of one column in some of its rows. The bounds are cells of the column's own type, and need
// not occur in it. A NaN lies outside them, and may always occur.
struct CellRange {
  std::optional<std::string> least{};
  std::optional<std::string> greatest{};
  bool may_be_missing = true;
  bool may_have_values = true;
};

class TableScanner {
 public:
  // Throws Error if the file lacks a column. `query` and `sink` outlive the scanner.
  TableScanner(const TableQuery& query, std::string_view path, TableLayout layout, const RowSink& sink);
  TableScanner(const TableScanner&) = delete;
  TableScanner& operator=(const TableScanner&) = delete;

  // For a block as RecordParser takes it, from the layout's data_start or later.
  void scan(std::string_view block);
  // For a format that is not text: the caller fills the batch from sources(), and flushes it.
  RowBatch& batch() { return batch_; }
  const std::vector<CellSource>& sources() const { return sources_; }

  // False only if no row can pass the tests, given the range of each field of the layout.
  bool may_pass(const std::function<CellRange(std::size_t field)>& range_of) const;

  // Whether any row so far has had column `index` of the query's wanted().
  bool has_seen(std::size_t index) const;

 private:
  // What becomes of a cell on its way from the parser to the job, in this order.
  struct Conversion {
    std::size_t slot = 0;
    ValueReader spelling{};  // The file's.
    CellType parsed = CellType::kText;
    std::string_view missing{};        // What a mark of --na becomes.
    std::optional<TimePart> part{};    // Of a time function.
    std::optional<CellType> stated{};  // By --types.
    CellType wanted = CellType::kText;

    bool changes_type() const { return stated || wanted != parsed; }
  };
  struct Test {
    Condition condition;
    Conversion cell;
  };

  std::size_t find_field(std::string_view path, ColumnIndex& columns, const std::string& name);
  void bind_all_columns(std::string_view path, ColumnIndex& columns);
  Conversion choose_conversion(CellSource& source, std::optional<TimePart> part,
                               std::optional<CellType> stated);
  void add_test(Condition condition, Conversion cell, std::size_t field);
  void drain();
  bool derive_from_plain_times();
  std::size_t refine();
  void convert(const Conversion& conversion, std::string_view& cell, std::size_t row);
  std::string_view derive(const Conversion& conversion, TimePart part, std::string_view cell,
                          std::size_t row);
  std::string_view cast(CellType type, std::string_view text, const ValueReader& spelling);

  const TableQuery& query_;
  const RowSink& sink_;
  TableLayout layout_;
  RowShape shape_;
  RowBatch batch_;
  std::vector<CellSource> sources_;      // The first are those of wanted().
  std::vector<Conversion> conversions_;  // For those cells of a row that may change.
  bool only_derives_ = true;             // Time functions are all that there is to do.
  std::vector<Test> tests_;
  std::vector<UtcText> times_;  // One for each cell of the batch.
  // Several functions of one cell read it once. Cleared for each row.
  std::string_view last_cell_;
  std::string_view last_time_;
  std::unique_ptr<RecordParser> parser_;
};

}  // namespace rankfold
