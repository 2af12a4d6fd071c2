// Reads the blocks of one file as rows: finds the asked-for columns in its layout, runs its parser, applies
// --na and --types, and has a Program run the tests and compute columns.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "rankfold/table/batch.h"
#include "rankfold/table/formats/layout.h"
#include "rankfold/table/formats/parser.h"
#include "rankfold/table/reading/query.h"
#include "rankfold/table/row.h"

namespace rankfold {

namespace expression {
class Input;
class Node;
class Program;
struct InputColumn;
}  // namespace expression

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
  ~TableScanner();

  // For a block as RecordParser takes it, from the layout's data_start or later.
  void scan(std::string_view block);
  // Whether a row can be bad here though a scan of fewer of its columns has found it good.
  bool may_find_more_faults() const;
  // Unless it may: for JSON lines that an earlier pass has found to be a good row each. The first
  // `unused_cells` of a row may be left unset.
  void scan_good_lines(std::span<const std::string_view> lines, std::size_t unused_cells);
  // As for RecordParser.
  void begin_block(const Block& block);
  // For a format that is not text: the caller fills the batch from sources(), and flushes it.
  RowBatch& batch() { return *batch_; }
  const std::vector<CellSource>& sources() const { return sources_; }
  // Whether a row's record must hold all its cells.
  bool needs_whole_records() const { return query_.with_record; }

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
    std::optional<CellType> stated{};  // By --types.
    CellType wanted = CellType::kText;
    ValueReader result{};             // How the job reads the cell.
    bool follows_first_file = false;  // The file is typed, and the table's first had the wanted type instead.
    std::optional<CellSource> deferred{};  // If the parser has yet to work the cell out.
    bool takes_comma = false;  // The parser gives JSON, of which text_with_comma() makes the `parsed` text.

    bool changes_type() const { return takes_comma || stated || wanted != parsed; }
  };
  // A column of the row that is computed.
  struct Computed {
    std::size_t slot;
    expression::Node* node;
  };

  void bind(const std::string& path);
  std::vector<Computed> bind_columns(std::string_view path);
  void bind_all_columns(std::string_view path, std::vector<Computed>& computed);
  void bind_results(std::span<const Computed> computed);
  void bind_record();
  void share_numbers(std::vector<Computed>& computed);
  std::size_t bind_inputs(std::span<const Computed> computed);
  std::optional<CellType> stated_type(std::size_t field);
  ValueReader spelling_of(std::size_t field, const TimeReader& times) const;
  expression::InputColumn describe(std::size_t field, const std::string& name);
  Conversion choose_conversion(CellSource& source, CellForm form, std::optional<CellType> stated,
                               ValueReader spelling) const;

  bool is_needed(const Conversion& conversion) const;

  void drain();
  std::size_t refine();
  void convert(const Conversion& conversion, std::string_view& cell);
  std::string_view retype(const Conversion& conversion, std::string_view cell);

  const TableQuery& query_;
  const RowSink& sink_;
  TableLayout layout_;
  RowShape shape_;
  std::vector<std::optional<CellType>> stated_;               // For each field.
  std::unordered_map<std::string, std::size_t> first_slots_;  // Of each column among the query's slots().
  std::unique_ptr<expression::Program> program_;
  std::vector<CellSource> sources_;
  std::vector<Conversion> conversions_;                    // For those cells of a row that may change.
  std::vector<std::size_t> read_slots_;                    // The cells of a row that are not computed.
  std::vector<std::optional<std::size_t>> wanted_fields_;  // For each of the query's wanted(), if it is read.
  std::optional<RowBatch>
      batch_;  // Its cells are those of a row, and then those that only the program reads.
  std::unique_ptr<RecordParser> parser_;
};

}  // namespace rankfold
