// A table that is read from files.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>
#include <unordered_map>

#include "rankfold/base/units.h"
#include "rankfold/dataset/job.h"
#include "rankfold/runtime/report/outcome.h"
#include "rankfold/shuffle/numbering/second_look.h"
#include "rankfold/table/reading/computed_schema.h"
#include "rankfold/table/reading/table_reader.h"
#include "rankfold/table/reading/type_search.h"
#include "rankfold/table/reading/wiki_table.h"
#include "rankfold/table/source.h"

namespace rankfold {
namespace {

using Names = std::vector<std::string>;

// Collective. Tells the rows of a dump from its lines, and its pages and articles from its revisions.
std::string wiki_label(Context& context, const Inputs& files, const TableOptions& options) {
  using enum TableOptions::WikiRows;
  if (options.wiki_rows == kRevisions || options.wiki_rows == kLines) {
    const bool may_be_lines = options.unnamed_format && !context.settings.checkpoint.path.empty();
    return may_be_lines && has_dumps(context.world, files, options) ? ", its revisions" : "";
  }
  std::string label = options.wiki_rows == kPages ? ", its pages" : ", its articles";
  for (const std::string& text : options.let) label += ", let " + text;
  for (const std::string& text : options.filter) label += ", filter " + text;
  return label;
}

// Stages whose records hold typed cells or whole JSON records are told from the others in a checkpoint by
// this.
std::string label_of(Context& context, const Inputs& files, const TableQuery& selection) {
  const bool has_types =
      std::ranges::any_of(selection.forms, [](CellForm form) { return form.kind == CellForm::Kind::kTyped; });
  const char* const typed = selection.with_record ? ", as records" : ", with types";
  std::string label =
      "read " + files.describe() + (has_types ? typed : "") + wiki_label(context, files, selection.options);
  // Those of the command line are in the job's identity already.
  for (const auto& [kind, text] : selection.steps) {
    if (kind != RowStep::Kind::kWhere) label += (kind == RowStep::Kind::kLet ? ", let " : ", filter ") + text;
  }
  return label;
}

Schema with_types(Schema schema, const StatedTypes& stated) {
  const std::vector<std::optional<CellType>> types = stated.of(names_of(schema));
  for (std::size_t i = 0; i < schema.size(); ++i) {
    const std::optional<CellType> type = types[i];
    if (!type) continue;
    const ColumnOrigin before = type == CellType::kText ? schema[i].origin : ColumnOrigin();
    schema[i] = {
        .name = schema[i].name,
        .type = *type,
        .origin = {.type = type, .numbers = before.numbers, .has_empty_texts = before.has_empty_texts}};
  }
  return schema;
}

Schema head_schema(const TableLayout& layout, const TableOptions& options) {
  Schema schema;
  for (const std::string& name : layout.names) {
    schema.push_back({.name = name,
                      .type = layout.type_of(schema.size()),
                      .spells_times = spells_times(layout.format, name),
                      .origin = origin_of(layout, schema.size(), options)});
  }
  return schema;
}

constexpr std::size_t kPeek = 64 * kKiB;

// Of standard input, for a job that reads whole rows and names no column but `line`. What another job prints
// is TSV.
TableFormat piped_format(std::string_view head, const Names& named) {
  if (named.empty() && head.starts_with("{\"")) return TableFormat::kJsonl;
  return head.find('\t') < head.find('\n') ? TableFormat::kTsv : TableFormat::kText;
}

// The name of the format that the first two lines suggest; empty if they look like prose.
std::string_view likely_format(std::string_view head) {
  if (head.starts_with("{\"")) return "jsonl";
  std::size_t at = 0;
  const std::string_view first = take_head_line(head, at);
  const std::string_view second = take_head_line(head, at);
  for (const char separator : {'\t', ',', ';'}) {
    const auto count = std::ranges::count(first, separator);
    if (count > 0 && count == std::ranges::count(second, separator)) return separator == '\t' ? "tsv" : "csv";
  }
  return {};
}

// Gives out Rows.
class TableStep final : public Step, public SparingSource {
 public:
  TableStep(Context& context, std::shared_ptr<const Inputs> files, TableQuery query)
      : Step(context, label_of(context, *files, query)),
        files_(std::move(files)),
        query_(std::move(query)),
        reader_(context.world, context.pool, *files_, query_) {}

  bool reads_in_rounds() const override { return true; }
  void produce(Outlet& outlet) override {
    BadRecords bad_records(*files_);
    const std::uint64_t count = read(outlet, bad_records, nullptr);
    require_one_unit_a_column();
    Progress& progress = context().progress;
    progress.note(
        fmt::format("read {} from {}",
                    format_count(context().world.sum(count), query_.has_tests() ? "matching row" : "row"),
                    files_->describe()));
    reader_.report(progress);
    note_skipped(context(), bad_records);
  }

  void produce_again(Outlet& outlet, Sparing sparing) override {
    BadRecords reported_before(*files_);
    read(outlet, reported_before, &sparing);
    require_one_unit_a_column();
  }

 private:
  // Returns the number of this rank's rows.
  std::uint64_t read(Outlet& outlet, BadRecords& bad_records, const Sparing* sparing) {
    std::uint64_t count = 0;
    reader_.read(
        bad_records,
        {.begin_segment = [&](Segment segment, double fraction) { outlet.begin_segment(segment, fraction); },
         .end_segment = [&] { outlet.end_segment(); },
         .use =
             [&](const Rows& rows) {
               count += rows.size;
               outlet.emit(std::span(&rows, 1));
               outlet.count(rows.size - 1);  // emit() counts the batch as one.
             },
         .rounds = outlet.rounds(),
         .sparing = sparing});
    return count;
  }

  void require_one_unit_a_column() const {
    const Names slots = query_.slots();
    std::vector<std::uint64_t> all;
    for (std::size_t slot = 0; slot < slots.size(); ++slot)
      std::ranges::copy(query_.times_of(slot).units_seen(), std::back_inserter(all));
    context().world.all_reduce(all, World::Op::kMin);
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      TimeReader::UnitsSeen seen{};
      std::copy_n(&all[slot * seen.size()], seen.size(), seen.begin());
      TimeReader::require_one_unit(seen, files_->describe(), parse_column(slots[slot], {}).name);
    }
  }

  std::shared_ptr<const Inputs> files_;
  TableQuery query_;
  TableReader reader_;
};

class FileSource final : public TableSource {
 public:
  FileSource(Job& job, std::vector<std::string> inputs, TableOptions options)
      : TableSource(job, std::move(options)),
        inputs_(std::move(inputs)),
        files_(job.context().listings.list(inputs_)) {}

  const Schema& schema(const std::vector<std::string>& wanted) override {
    if (!schema_) {
      schema_options_ = options_for(wanted, Columns::kAll);
      const Schema own =
          reader(schema_options_, wanted)
              .find_schema(job().is_planning() ? TableReader::Reach::kHead : TableReader::Reach::kAllRows);
      if (wanted.empty()) warn_of_table_as_lines(own);
      const TableQuery query = typed_query(schema_options_, {});
      schema_ = with_lets(with_types(own, query.types), query);
      if (!own.empty() && !job().is_planning())
        query.types.require_in(files_->describe(), names_of(*schema_));
    }
    return *schema_;
  }

  Schema schema_of(const Names& columns) override {
    const TableOptions chosen = options_for(columns, Columns::kNamed);
    const Schema own = head_schema(reader(chosen, columns).first_layout(), chosen);
    const TableQuery query = typed_query(chosen, {});
    if (!query.has_lets()) return with_types(select_columns(own, columns), query.types);
    const Schema read =
        with_types(select_columns(own, TableQuery(chosen, columns).columns_read()), query.types);
    return select_columns(with_lets(read, query), columns);
  }

  std::shared_ptr<Step> scan(Selection selection) override {
    // A record of JSON stands for all the columns.
    const bool has_json =
        selection.with_record && selection.form_of(selection.columns.size()).type == CellType::kNested;
    const TableOptions options = selection.all_columns.empty()
                                     ? options_for(TableQuery(this->options(), selection).columns_read(),
                                                   has_json ? Columns::kAll : Columns::kNamed)
                                     : schema_options_;
    TableQuery query = typed_query(options, std::move(selection));
    // Other steps may run before this one opens a file.
    if (query.has_expressions()) {
      if (const TableLayout first = reader(options, {}).first_layout();
          !first.names.empty() && !first.has_any_column)
        check_expressions(files_->describe(), with_types(head_schema(first, options), query.types), query);
    }
    return std::make_shared<TableStep>(job().context(), files_, std::move(query));
  }

  const std::vector<std::string>* inputs() const override { return &inputs_; }

  bool has_json_records(const Names& wanted) override {
    // A record is passed on as it is written, so none of its cells could change.
    if (!options().na.empty() || !StatedTypes(options().types).columns.empty()) return false;
    if (!TableQuery(options(), Selection()).keeps_records()) return false;
    const TableOptions chosen = options_for(wanted, Columns::kAll);
    if (files_->files().size() == 1)
      return reader(chosen, wanted).first_layout().format == TableFormat::kJsonl;
    return std::ranges::all_of(files_->files(), [&](const InputFile& file) {
      return named_format(file.path, chosen) == TableFormat::kJsonl;
    });
  }

 private:
  enum class Columns : std::uint8_t { kNamed, kAll };

  // A file whose name says nothing is plain lines, unless the job needs more of it than its lines.
  TableOptions options_for(const Names& wanted, Columns columns) const {
    TableOptions chosen = options();
    const std::array<std::string, 1> line{"line"};
    if (chosen.unnamed_format) return chosen;
    const Names read = TableQuery(chosen, wanted).columns_read();
    if (!has_columns(line, read)) return chosen;
    if (!read.empty() && !chosen.format) chosen.wiki_rows = TableOptions::WikiRows::kLines;
    const bool is_piped = columns == Columns::kAll && files_->files().front().path == "-";
    chosen.unnamed_format = is_piped ? piped_format(files_->head(0, kPeek), read) : TableFormat::kText;
    return chosen;
  }

  // A job that names no column may take a table without a telling name for lines.
  void warn_of_table_as_lines(const Schema& schema) const {
    const InputFile& file = files_->files().front();
    if (schema.size() != 1 || !schema[0].origin.is_line || options().format || !has_no_ending(file.path) ||
        !job().context().world.is_root())
      return;
    if (const std::string_view format = likely_format(files_->head(0, kPeek)); !format.empty()) {
      job().warn(fmt::format(
          "{} is read as plain lines, but looks like a table. Pass --format {}, or --format text.",
          file.name(), format));
    }
  }

  TableReader reader(const TableOptions& chosen, const Names& wanted) const {
    return {job().context().world, job().context().pool, *files_, TableQuery(chosen, wanted)};
  }

  // Collective.
  TableQuery typed_query(const TableOptions& chosen, Selection selection) {
    TableQuery query(chosen, std::move(selection));
    query.types = types(chosen);
    return query;
  }

  // Collective. Those of --types, with what auto finds.
  const StatedTypes& types(const TableOptions& chosen) {
    if (types_) return *types_;
    StatedTypes types(chosen.types);
    if (types.is_auto && !job().is_planning())
      std::ranges::move(search_types(chosen, types), std::back_inserter(types.columns));
    return types_.emplace(std::move(types));
  }

  // Collective. Reads all cells of the text columns that have no stated type, whatever the tests say.
  Schema search_types(TableOptions chosen, const StatedTypes& stated) const {
    chosen.where = chosen.let = chosen.filter = chosen.types = {};
    const TableLayout first = reader(chosen, {}).first_layout();
    if (first.format == TableFormat::kMediaWiki) return {};  // A title is text, even if it is "1984".
    const std::vector<std::optional<CellType>> given = stated.of(first.names);
    std::unordered_map<std::string_view, std::size_t> uses;
    for (const std::string& name : first.names) ++uses[name];
    Names columns;
    for (std::size_t field = 0; field < first.names.size(); ++field) {
      const std::string& name = first.names[field];
      if (first.type_of(field) == CellType::kText && !given[field] && uses[name] == 1)
        columns.push_back(name);
    }
    if (columns.empty()) return {};
    if (const auto pipe = std::ranges::find_if(files_->files(), &InputFile::is_pipe);
        pipe != files_->files().end()) {
      throw UsageError(fmt::format(
          "{}: --types auto reads its input twice, and a pipe can be read only once. Save it to a "
          "file, or name the types, as in --types COLUMN:integer.",
          pipe->name()));
    }
    TypeSearch search(columns);
    BadRecords counted_later(*files_);
    reader(chosen, columns)
        .read(counted_later, {.begin_segment = [](Segment, double) {},
                              .end_segment = [] {},
                              .use = [&](const Rows& rows) { search.add(rows); }});
    return search.finish(job().context().world);
  }

  std::vector<std::string> inputs_;
  std::shared_ptr<const Inputs> files_;
  std::optional<StatedTypes> types_;
  std::optional<Schema> schema_;
  TableOptions schema_options_;  // By which the schema was found.
};

}  // namespace

std::shared_ptr<TableSource> file_source(Job& job, const std::vector<std::string>& inputs,
                                         TableOptions options) {
  return std::make_shared<FileSource>(job, inputs, std::move(options));
}

}  // namespace rankfold
