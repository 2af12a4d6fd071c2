#include "rankfold/table/table.h"

#include <fmt/core.h>

#include <memory>

#include "rankfold/base/units.h"
#include "rankfold/table/table_reader.h"

namespace rankfold {
namespace {

// Gives out Rows.
class TableStep final : public Step {
 public:
  TableStep(Context& context, std::shared_ptr<const Inputs> files, const TableOptions& options,
            TableQuery query)
      : Step(context, "read " + files->describe()),
        files_(std::move(files)),
        reader_(context.world, context.pool, *files_, options, std::move(query)),
        is_filtered_(!options.where.empty()) {}

  TableReader& reader() { return reader_; }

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
    if (const std::uint64_t line = reader_.header_line(); line != 0) {
      progress.note(fmt::format("took line {} of {} for the header, and what is above for titles", line,
                                files_->files().front().name()));
    }
    context().note_skipped(bad_records);
  }

 private:
  std::shared_ptr<const Inputs> files_;
  TableReader reader_;
  bool is_filtered_;
};

std::shared_ptr<TableStep> make_step(Job& job, const std::vector<std::string>& inputs,
                                     const TableOptions& options, TableQuery query) {
  return std::make_shared<TableStep>(job.context(), job.context().list_inputs(inputs), options,
                                     std::move(query));
}

}  // namespace

std::vector<std::string> WholeTable::columns_without(const std::vector<std::string>& left_out) const {
  std::vector<std::string> names;
  for (const std::size_t column : other_columns(columns, left_out)) names.push_back(columns[column]);
  return names;
}

Table read_table(Job& job, const std::vector<std::string>& inputs, std::vector<std::string> columns,
                 const TableOptions& options) {
  return {job.plan(), make_step(job, inputs, options, TableQuery(options, std::move(columns))), {}};
}

Table read_records(Job& job, const std::vector<std::string>& inputs, std::vector<std::string> columns,
                   const TableOptions& options) {
  TableQuery query(options, std::move(columns));
  query.with_record = true;
  return {job.plan(), make_step(job, inputs, options, std::move(query)), {}};
}

WholeTable read_whole_table(Job& job, const std::vector<std::string>& inputs, std::vector<std::string> keys,
                            std::vector<std::string> columns, const TableOptions& options) {
  const std::size_t key_count = keys.size();
  keys.insert(keys.end(), columns.begin(), columns.end());
  std::shared_ptr<TableStep> step = make_step(job, inputs, options, TableQuery(options, std::move(keys)));
  if (columns.empty()) columns = step->reader().add_all_columns(!job.is_planning());
  return {{job.plan(), std::move(step), {}}, std::move(columns), key_count};
}

}  // namespace rankfold
