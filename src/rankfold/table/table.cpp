#include "rankfold/table/table.h"

#include <algorithm>

#include "rankfold/table/formats/format.h"
#include "rankfold/table/reading/column_index.h"
#include "rankfold/table/reading/computed_schema.h"
#include "rankfold/table/reading/spelled_like.h"

namespace rankfold {
namespace {

using Names = std::vector<std::string>;

// The source applies the steps of its options by itself.
TableQuery query_of(const TableSource& source, Names columns, std::vector<RowStep> steps) {
  return {{.time_format = source.options().time_format},
          Selection{.columns = std::move(columns), .steps = std::move(steps)}};
}

// Collective. All columns, for a job that names those of `query`.
Schema whole_schema(TableSource& source, const TableQuery& query) {
  return with_lets(source.schema(query.columns_read()), query);
}

// Collective. The columns of `query`.
Schema named_schema(TableSource& source, const TableQuery& query) {
  if (!query.has_lets()) return source.schema_of(query.columns);
  return select_columns(with_lets(source.schema_of(query.columns_read()), query), query.columns);
}

// Whether the column that `let` gives is one that a test of `options` names, so that their order matters.
bool is_tested(const std::string& let, const TableOptions& options) {
  const TableQuery tests(
      {.time_format = options.time_format, .where = options.where, .filter = options.filter}, Names());
  const Names name{expression::Step({RowStep::Kind::kLet, let}, tests.times).name};
  ColumnIndex index(name);
  const auto is_column = [&](const std::string& column) { return index.contains(index.parse(column).name); };
  const auto is_value = [&](const expression::Step& test) {
    return test.condition && index.contains(test.condition->value);
  };
  return std::ranges::any_of(tests.columns_read(), is_column) ||
         std::ranges::any_of(tests.all_steps(), is_value);
}

// Most tables are never read as they are, but only through a selection from them. So the source is asked for
// a step only when one is connected.
class LazyScan final : public Step {
 public:
  enum class Reads : std::uint8_t { kSelection, kAllColumns };

  LazyScan(std::shared_ptr<TableSource> source, Selection selection, Reads reads)
      : Step(source->job().context(), "table"),
        source_(std::move(source)),
        selection_(std::move(selection)),
        reads_(reads) {}

  Edge edge_to(std::shared_ptr<Step> /*self*/, std::unique_ptr<Feeder> feeder,
               const std::string& label) override {
    if (!scan_) {
      if (reads_ == Reads::kAllColumns)
        selection_.all_columns =
            names_of(whole_schema(*source_, query_of(*source_, selection_.columns, selection_.steps)));
      scan_ = source_->scan(selection_);
    }
    return scan_->edge_to(scan_, std::move(feeder), label);
  }

 private:
  std::shared_ptr<TableSource> source_;
  Selection selection_;
  Reads reads_;
  std::shared_ptr<Step> scan_;
};

}  // namespace

Table::Table(std::shared_ptr<TableSource> source) : Table(std::move(source), std::nullopt, {}) {}

Table::Table(std::shared_ptr<TableSource> source, Columns columns, Selection selection)
    : Pipeline(source->job().plan(),
               std::make_shared<LazyScan>(
                   source, selection, columns ? LazyScan::Reads::kSelection : LazyScan::Reads::kAllColumns),
               {}),
      source_(std::move(source)),
      columns_(std::move(columns)),
      selection_(std::move(selection)) {}

Table Table::with_source(std::shared_ptr<TableSource> source) const {
  return {std::move(source), columns_, selection_};
}

const Names* Table::inputs() const {
  return is_whole() && options().let.empty() && options().filter.empty() ? source_->inputs() : nullptr;
}

std::optional<std::pair<Names, TableOptions>> Table::as_files() const {
  if (columns_ || source_->inputs() == nullptr) return std::nullopt;
  TableOptions reading = options();
  for (const auto& [kind, text] : selection_.steps) {
    // The tests of options come after all their computed columns, which are worked out only where they are
    // used.
    if (kind == RowStep::Kind::kLet && is_tested(text, reading)) return std::nullopt;
    (kind == RowStep::Kind::kLet ? reading.let
                                 : (kind == RowStep::Kind::kWhere ? reading.where : reading.filter))
        .push_back(text);
  }
  return std::pair(*source_->inputs(), std::move(reading));
}

Schema Table::schema() const {
  const TableQuery query = query_of(*source_, columns_.value_or(Names()), selection_.steps);
  return columns_ ? named_schema(*source_, query) : whole_schema(*source_, query);
}

Table Table::selecting(Selection selection) const {
  const Names read = query_of(*source_, selection.columns, selection.steps).columns_read();
  if (columns_) {
    ColumnIndex index(*columns_);
    for (const std::string& expression : read) {
      const std::string name = index.parse(expression).name;
      if (!index.contains(name)) throw_no_column("the selection", name, *columns_);
    }
  }
  selection.steps.insert(selection.steps.begin(), selection_.steps.begin(), selection_.steps.end());
  Names names = selection.columns;
  names.insert(names.end(), selection.all_columns.begin(), selection.all_columns.end());
  return {source_, std::move(names), std::move(selection)};
}

Table Table::select(Names columns) const { return selecting({.columns = std::move(columns)}); }

Table Table::select_as(Names columns, std::vector<CellForm> forms) const {
  return selecting({.columns = std::move(columns), .forms = std::move(forms)});
}

Table Table::select_numbers(Names columns, std::size_t first_number) const {
  std::vector<CellForm> forms(first_number);
  forms.resize(columns.size(), {CellForm::Kind::kNumber});
  return select_as(std::move(columns), std::move(forms));
}

Table Table::select_with_record(Names columns) const {
  return selecting({.columns = std::move(columns), .with_record = true});
}

Table Table::with_steps(RowStep::Kind kind, const Names& texts) const {
  std::vector<RowStep> steps;
  for (const std::string& text : texts) steps.push_back({kind, text});
  Selection selection = selection_;
  selection.steps = selecting({.steps = steps}).selection_.steps;
  Columns columns = columns_;
  if (columns) {
    for (const std::string& name : query_of(*source_, {}, steps).let_names()) {
      if (!find_column(*columns, name).empty()) continue;
      columns->push_back(name);
      selection.columns.push_back(name);
    }
  }
  return {source_, std::move(columns), std::move(selection)};
}

Table Table::where(const Names& tests) const { return with_steps(RowStep::Kind::kWhere, tests); }
Table Table::let(const Names& columns) const { return with_steps(RowStep::Kind::kLet, columns); }
Table Table::filter(const Names& tests) const { return with_steps(RowStep::Kind::kFilter, tests); }

WholeTable Table::whole(const Names& keys, Fidelity fidelity, const Names& columns,
                        std::vector<CellForm> key_forms) const {
  const Columns kept = columns.empty() ? columns_ : columns;
  key_forms.resize(keys.size());
  Selection selection{.columns = keys, .forms = std::move(key_forms)};
  const TableQuery named = query_of(*source_, keys, selection_.steps);
  if (fidelity == Fidelity::kRecords && !kept && named.keeps_records() &&
      source_->has_json_records(named.columns_read())) {
    selection.with_record = true;
    selection.forms.push_back({CellForm::Kind::kTyped, CellType::kNested});
    return {selecting(std::move(selection)), {"*"}, keys.size(), {{"*", CellType::kNested, true}}, true};
  }
  const bool is_typed = fidelity != Fidelity::kText;
  Schema schema = !kept      ? whole_schema(*source_, named)
                  : is_typed ? named_schema(*source_, query_of(*source_, *kept, selection_.steps))
                             : text_schema(*kept);
  for (Column& column : schema) {
    if (!is_typed) column.type = CellType::kText;
    if (is_typed) selection.forms.push_back({CellForm::Kind::kTyped, column.type});
    (kept ? selection.columns : selection.all_columns).push_back(column.name);
  }
  Names names = names_of(schema);
  return {selecting(std::move(selection)), std::move(names), keys.size(), std::move(schema), is_typed};
}

RowFeed Table::feed(Fidelity fidelity) const {
  if (const RowFeed* const computed = is_whole() ? source_->feed(fidelity) : nullptr) return *computed;
  const WholeTable table = whole({}, fidelity);
  return feed_of(table.rows.map(table.cells()), table.schema, table.writer());
}

Table Table::cache() const {
  const RowFeed* const computed = is_whole() ? source_->feed(Fidelity::kTypes) : nullptr;
  const WholeTable table = whole({}, Fidelity::kTypes);
  RowFeed kept = feed_of(table.rows.map(table.cells()).cache(), table.schema, table.writer());
  kept.is_plain_lines = computed != nullptr && computed->is_plain_lines;
  return spelled_like(*this, to_table(job(), std::move(kept)));
}

void Table::write() const { write(context().settings.output); }

void Table::write(const std::string& path) const {
  const RowFeed rows = feed(output_format(path).fidelity);
  // Such a file is read as lines, of which a header or quotes would become a part.
  const bool stays_text = rows.schema.size() == 1 && rows.schema[0].origin.is_line && has_text_ending(path);
  auto step = std::make_shared<WriteStep>(
      context(), path, rows.is_plain_lines || stays_text ? Names() : names_of(rows.schema), &rows.schema);
  step->add_input(rows.edge_to(step->rows()));
  plan().run(std::move(step));
}

Names WholeTable::columns_without(const Names& left_out) const {
  Names names;
  for (const std::size_t column : other_columns(columns, left_out)) names.push_back(columns[column]);
  return names;
}

Table open_table(Job& job, const Names& inputs, const TableOptions& options) {
  return Table(file_source(job, inputs, options));
}

Table read_table(Job& job, const Names& inputs, Names columns, const TableOptions& options) {
  return open_table(job, inputs, options).select(std::move(columns));
}

WholeTable read_whole_table(Job& job, const Names& inputs, const Names& keys, const Names& columns,
                            const TableOptions& options) {
  return open_table(job, inputs, options).whole(keys, Fidelity::kText, columns);
}

Table to_table(Job& job, RowFeed feed) {
  return to_table(job, [feed = std::move(feed)](Fidelity /*fidelity*/) { return feed; });
}

Table to_table(Job& job, std::function<RowFeed(Fidelity)> make) {
  return Table(dataset_source(job, std::move(make)));
}

}  // namespace rankfold
