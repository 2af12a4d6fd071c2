// Reads the blocks of one file as rows: finds the asked-for columns in its layout, runs its parser, applies
// --where, and works out the time functions.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/batch.h"
#include "rankfold/table/columns.h"
#include "rankfold/table/formats/layout.h"
#include "rankfold/table/formats/parser.h"
#include "rankfold/table/reading/condition.h"
#include "rankfold/table/row.h"
#include "rankfold/table/selection.h"
#include "rankfold/text/times.h"

namespace rankfold {

// A selection, made ready for each file.
struct TableQuery : Selection {
  // Both throw UsageError.
  TableQuery(const TableOptions& table_options, Selection selection);
  TableQuery(const TableOptions& table_options, std::vector<std::string> names)
      : TableQuery(table_options, Selection{.columns = std::move(names)}) {}

  // The columns that the user has named, --where's among them.
  std::vector<std::string> wanted() const;

  TableOptions options;
  std::vector<Condition> conditions;
  TimeReader times;
};

struct RowSink {
  std::function<void(const Rows& rows)> use;
  // Gets the bad records in order, by where they start in the block.
  std::function<void(const char* record, const BadRecord& cause)> reject;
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

  // Whether any row so far has had column `index` of the query's wanted().
  bool has_seen(std::size_t index) const;

 private:
  // A cell that holds a part of its column's time.
  struct Derived {
    std::size_t slot;
    TimePart part;
    std::string column;
  };
  // A cell that is read as text, and wanted as another type.
  struct Cast {
    std::size_t slot;
    CellType type;
  };
  struct Test {
    const Condition* condition;
    std::size_t slot;
    std::optional<Derived> derived;
  };

  std::size_t find_field(std::string_view path, const std::string& name);
  std::optional<Derived> bind(std::string_view path, const std::string& expression, std::size_t slot);
  void bind_all_columns(std::string_view path);
  void choose_forms();
  void drain();
  bool derive_from_plain_times();
  std::size_t refine();
  void derive(const Derived& derived, std::string_view* cells, std::size_t row);

  const TableQuery& query_;
  const RowSink& sink_;
  TableLayout layout_;
  RowShape shape_;
  RowBatch batch_;
  std::vector<CellSource> sources_;  // The first are those of wanted().
  std::vector<Derived> derived_;
  std::vector<Cast> casts_;
  std::vector<Test> tests_;
  std::vector<UtcText> times_;  // One for each cell of the batch.
  // Several functions of one cell read it once. Cleared for each row.
  std::string_view last_cell_;
  std::string_view last_time_;
  std::unique_ptr<RecordParser> parser_;
};

}  // namespace rankfold
