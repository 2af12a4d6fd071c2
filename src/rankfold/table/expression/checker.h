// Checks parsed steps against a table's columns, and makes nodes of them. It also finds the columns that a
// job names, since a --let may have added or replaced any.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "rankfold/table/expression/syntax/step.h"
#include "rankfold/table/expression/values/input.h"
#include "rankfold/table/reading/column_index.h"

namespace rankfold::expression {

struct InputColumn {
  CellType own = CellType::kText;
  std::optional<CellType> stated{};  // By --types.
  bool is_plain_text = false;        // As in CSV, where an empty cell is null.
  bool spells_times = false;
  ValueReader spelling{};  // The file's.
};

struct InputTable {
  std::string path;
  std::string title;  // For the message that it lacks a column.
  // Its fields. If it may have any column, a name that is asked for is added.
  std::vector<std::string>& names;
  bool has_any_column = false;
  std::function<InputColumn(std::size_t field, const std::string& name)> describe;
  // What --types says of a name that the table lacks.
  std::function<std::optional<CellType>(const std::string& name)> stated_type;
};

class Checker {
 public:
  // A field of the table, a computed column, or a computed column that replaces a field.
  struct Entry {
    std::optional<std::size_t> field{};
    Node* computed = nullptr;
    std::size_t depth = 0;
  };

  // Throws UsageError for a mistake, and Error if the table lacks a column. `steps` outlive the nodes.
  Checker(Nodes& nodes, InputTable table, std::span<const Step> steps);

  // A name, or a time function of one. Throws Error if there is none.
  Entry find(const std::string& column) { return find(column, table_.title); }
  // Likewise for a name alone.
  Entry find_name(const std::string& name) { return entries_[position_of(name, table_.title)]; }
  // Null unless a --let gives this name.
  const Entry* find_let(const std::string& name);
  // The field that is read for a column that has been found, if any is.
  std::optional<std::size_t> field_read_for(const std::string& column) const;
  // The node that gives a field, which is made when it is first asked for.
  Node* input(std::size_t field, const std::string& name);
  const Input* input_if_used(std::size_t field) const;

  // The table's own columns as they were at first, then those that were added since.
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<Entry>& entries() const { return entries_; }
  // A row must pass each, in this order.
  const Operands& tests() const { return tests_; }

 private:
  struct Checked {
    Node* node;
    std::size_t depth = 1;
  };

  Entry find(const std::string& column, const std::string& title);
  std::size_t position_of(const std::string& name, const std::string& title);
  void add(const Step& step);
  void define(const std::string& name, Checked value);
  Checked check(const Syntax& syntax, const Source& source);
  Checked column(const std::string& name, const std::string& title);
  Node* number(const Syntax& syntax, const Source& source);

  Nodes& nodes_;
  InputTable table_;
  std::vector<std::string> names_;
  std::vector<Entry> entries_;  // For each name.
  ColumnIndex index_{names_};
  std::unordered_map<std::string, std::size_t> fields_read_;
  std::unordered_map<std::size_t, Node*> inputs_;  // By field.
  Operands tests_;
};

}  // namespace rankfold::expression
