// A table that is read from files.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "rankfold/base/units.h"
#include "rankfold/dataset/job.h"
#include "rankfold/table/reading/table_reader.h"
#include "rankfold/table/source.h"

namespace rankfold {
namespace {

using Names = std::vector<std::string>;

// Stages whose records hold typed cells are told from the others in a checkpoint by this.
std::string label_of(const Inputs& files, const Selection& selection) {
  const bool has_types =
      std::ranges::any_of(selection.forms, [](CellForm form) { return form.kind == CellForm::Kind::kTyped; });
  return "read " + files.describe() + (has_types ? ", with types" : "");
}

// Gives out Rows.
class TableStep final : public Step {
 public:
  TableStep(Context& context, std::shared_ptr<const Inputs> files, const TableOptions& options,
            const Selection& selection)
      : Step(context, label_of(*files, selection)),
        files_(std::move(files)),
        reader_(context.world, context.pool, *files_, options, TableQuery(options, selection)),
        is_filtered_(!options.where.empty() || !selection.where.empty()) {}

  bool reads_in_rounds() const override { return true; }
  void produce(Outlet& outlet) override {
    std::uint64_t count = 0;
    BadRecords bad_records(*files_);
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
         .rounds = outlet.rounds()});
    Progress& progress = context().progress;
    progress.note(fmt::format("read {} from {}",
                              format_count(context().world.sum(count), is_filtered_ ? "matching row" : "row"),
                              files_->describe()));
    reader_.report(progress);
    context().note_skipped(bad_records);
  }

 private:
  std::shared_ptr<const Inputs> files_;
  TableReader reader_;
  bool is_filtered_;
};

class FileSource final : public TableSource {
 public:
  FileSource(Job& job, std::vector<std::string> inputs, TableOptions options)
      : TableSource(job, std::move(options)),
        inputs_(std::move(inputs)),
        files_(job.context().list_inputs(inputs_)) {}

  const Schema& schema(const std::vector<std::string>& wanted) override {
    if (!schema_) {
      schema_options_ = options_for(wanted, Columns::kAll);
      schema_ =
          reader(schema_options_, wanted)
              .find_schema(job().is_planning() ? TableReader::Reach::kHead : TableReader::Reach::kAllRows);
    }
    return *schema_;
  }

  Schema schema_of(const Names& columns) override {
    return select_columns(
        reader(options_for(columns, Columns::kNamed), columns).find_schema(TableReader::Reach::kHead),
        columns);
  }

  std::shared_ptr<Step> scan(Selection selection) override {
    const TableOptions options = selection.all_columns.empty()
                                     ? options_for(TableQuery({}, selection).wanted(), Columns::kNamed)
                                     : schema_options_;
    return std::make_shared<TableStep>(job().context(), files_, options, selection);
  }

  const std::vector<std::string>* inputs() const override { return &inputs_; }

  bool has_json_records(const Names& wanted) override {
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
    if (chosen.unnamed_format || !has_columns(line, TableQuery(chosen, wanted).wanted())) return chosen;
    // What another job prints is TSV.
    const bool is_piped = columns == Columns::kAll && files_->files().front().path == "-";
    const std::string head = is_piped ? files_->head(0, 64 * kKiB) : "";
    chosen.unnamed_format = head.find('\t') < head.find('\n') ? TableFormat::kTsv : TableFormat::kText;
    return chosen;
  }

  TableReader reader(const TableOptions& chosen, const Names& wanted) const {
    return {job().context().world, job().context().pool, *files_, chosen, TableQuery(chosen, wanted)};
  }

  std::vector<std::string> inputs_;
  std::shared_ptr<const Inputs> files_;
  std::optional<Schema> schema_;
  TableOptions schema_options_;  // By which the schema was found.
};

}  // namespace

std::shared_ptr<TableSource> file_source(Job& job, const std::vector<std::string>& inputs,
                                         TableOptions options) {
  return std::make_shared<FileSource>(job, inputs, std::move(options));
}

}  // namespace rankfold
