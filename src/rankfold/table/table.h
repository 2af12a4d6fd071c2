// A Table is a dataset whose columns are known at run time. docs/tables.md is the reference.
//
//   read_table(job, job.inputs(), {"contributor", "year(timestamp)"})
//       .map([](const Row& row) { return std::pair(row[0], row[1]); })
//
// A function that throws BadRecord gets the row's file and line added, or the row is skipped under
// --skip-bad.
#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rankfold/dataset/job.h"
#include "rankfold/table/columns.h"       // IWYU pragma: export
#include "rankfold/table/keys/row_key.h"  // IWYU pragma: export
#include "rankfold/table/row.h"           // IWYU pragma: export
#include "rankfold/table/row_cells.h"     // IWYU pragma: export
#include "rankfold/table/source.h"        // IWYU pragma: export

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

struct WholeTable;

// Its records are Rows, in order. A Row is a view: map it to its cells, or to Cells, before a step that keeps
// records. Nothing is read until an action, and then only the columns that are used.
class Table : public Pipeline<detail::TableRows, Row> {
 public:
  // All columns.
  explicit Table(std::shared_ptr<TableSource> source);

  Job& job() const { return source_->job(); }
  const TableOptions& options() const { return source_->options(); }
  const TableSource& source() const { return *source_; }
  // The same columns, tests and computed columns, of other rows.
  Table with_source(std::shared_ptr<TableSource> source) const;
  // The names of the files, if the table is all their rows and columns. Otherwise null.
  const std::vector<std::string>* inputs() const;
  // If the table has all columns of its files: their names, and the options that read it, with every test.
  std::optional<std::pair<std::vector<std::string>, TableOptions>> as_files() const;
  // Collective. For all columns of JSONL, this reads the files through.
  Schema schema() const;

  // These columns, or time functions such as "year(time)", in this order.
  Table select(std::vector<std::string> columns) const;
  // Likewise, and the first of them come in these forms instead of as text.
  Table select_as(std::vector<std::string> columns, std::vector<CellForm> forms) const;
  // Likewise, but those from `first_number` on can be read only as numbers, which spares typed ones their
  // text.
  Table select_numbers(std::vector<std::string> columns, std::size_t first_number) const;
  // Likewise, and then the record's whole text.
  Table select_with_record(std::vector<std::string> columns) const;
  // The rows that pass each test, "COLUMN OP VALUE".
  Table where(const std::vector<std::string>& tests) const;
  // With a column for each "NAME=EXPRESSION", after the table's own or in place of one of that name.
  // docs/expressions.md is the reference.
  Table let(const std::vector<std::string>& columns) const;
  template <std::convertible_to<std::string_view> Text>
  Table let(const Text& column) const {
    return let(std::vector{std::string(column)});
  }
  // The rows for which each expression is true.
  Table filter(const std::vector<std::string>& tests) const;
  template <std::convertible_to<std::string_view> Text>
  Table filter(const Text& test) const {
    return filter(std::vector{std::string(test)});
  }
  // As for any dataset.
  template <class Test>
    requires(!std::convertible_to<Test, std::string_view>)
  auto filter(Test test) const {
    return Pipeline::filter(std::move(test));
  }

  // Collective. For passing rows on: `keys`, as text unless `key_forms` says otherwise, and then `columns`,
  // or all the table's if there are none.
  WholeTable whole(const std::vector<std::string>& keys, Fidelity fidelity,
                   const std::vector<std::string>& columns = {}, std::vector<CellForm> key_forms = {}) const;

  // Collective. All rows, as a writer that keeps so much of their types gets them.
  RowFeed feed(Fidelity fidelity) const;
  using Pipeline::feed;
  // Collective. Computes the rows now and keeps them with their types, in memory or on scratch.
  Table cache() const;

  // To the job's output, or to `path`, in the format that its ending names.
  void write() const;
  void write(const std::string& path) const;

 private:
  // Nothing stands for all columns.
  using Columns = std::optional<std::vector<std::string>>;

  Table(std::shared_ptr<TableSource> source, Columns columns, Selection selection);

  bool is_whole() const { return !columns_ && selection_.steps.empty(); }
  Table selecting(Selection selection) const;
  Table with_steps(RowStep::Kind kind, const std::vector<std::string>& texts) const;

  std::shared_ptr<TableSource> source_;
  Columns columns_;
  Selection selection_;
};

// A table whose rows are passed on, and not only looked at.
struct WholeTable {
  Table rows;                        // The keys, then the columns.
  std::vector<std::string> columns;  // Their names.
  std::size_t key_count = 0;
  Schema schema;          // Of the columns.
  bool is_typed = false;  // Otherwise all cells are plain text.

  // A function from a Row to the Cells of its columns.
  auto cells() const {
    return [first = key_count](const Row& row) { return Cells(row.cells().subspan(first)); };
  }
  // A function that writes those Cells, with their types.
  auto writer() const {
    return [types = is_typed ? schema : Schema()](RowWriter& row, const Cells& cells) {
      types.empty() ? cells.write_cells(row) : write_typed_cells(row, cells, types);
    };
  }

  // Like cells(), and the names, but without those columns that are named in `left_out`.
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

// All columns of these files, folders or globs.
Table open_table(Job& job, const std::vector<std::string>& inputs, const TableOptions& options = {});
// Rows of `columns`: names, or time functions such as "year(time)". No other column is parsed.
Table read_table(Job& job, const std::vector<std::string>& inputs, std::vector<std::string> columns,
                 const TableOptions& options = {});
// Rows of `keys`, then of `columns`, or of all the table's columns if that is empty. All cells are text.
WholeTable read_whole_table(Job& job, const std::vector<std::string>& inputs,
                            const std::vector<std::string>& keys,
                            const std::vector<std::string>& columns = {}, const TableOptions& options = {});

// The columns that records of these fields give. Where only their values would tell the types, any is
// allowed.
template <class... Ts>
Schema schema_of(const std::vector<std::string>& names) {
  const std::vector<CellType> types = cell_types<Ts...>();
  Schema schema;
  for (const std::string& name : names)
    schema.push_back({name, types.size() == names.size() ? types[schema.size()] : CellType::kNested});
  return schema;
}

// A dataset as rows, which write(RowWriter&, fields...) makes. One that has no order is sorted by its fields.
template <class Chain, class... Ts, class Write = WriteFields>
RowFeed feed_of(const Pipeline<Chain, Ts...>& dataset, Schema schema, Write write = {}) {
  return {std::move(schema), [dataset, write = std::move(write)](RowWriter* rows) {
            return dataset.edge_to_writer(rows, write);
          }};
}

Table to_table(Job& job, RowFeed feed);
// For a table that passes another's rows on: `make` is called once it is known how much of their types is
// kept.
Table to_table(Job& job, std::function<RowFeed(Fidelity)> make);
// Each text is a line, written without a header or quotes.
template <class Lines>
Table to_plain_lines(Job& job, const Lines& lines) {
  RowFeed feed = feed_of(lines, {{"line"}});
  feed.is_plain_lines = true;
  return to_table(job, std::move(feed));
}

// Each record is a row, with the cells that write() would give it. What the dataset's functions capture by
// reference must live as long as the table.
template <class Chain, class... Ts>
Table to_table(Job& job, const Pipeline<Chain, Ts...>& dataset, const std::vector<std::string>& names) {
  return to_table(job, feed_of(dataset, schema_of<Ts...>(names)));
}

}  // namespace rankfold
