#include "rankfold/dataset/write_step.h"

#include <fmt/core.h>

#include "rankfold/base/units.h"
#include "rankfold/runtime/checkpoint/journal.h"
#include "rankfold/runtime/name_guards.h"
#include "rankfold/table/writing/table_writer.h"

namespace rankfold {
namespace {

std::string shown(const std::string& path) { return path.empty() || path == "-" ? "standard output" : path; }

ShardSize shard_size_of(const Settings& settings) {
  if (settings.shard_rows != 0) return {ShardSize::Unit::kRows, settings.shard_rows};
  return settings.shard_size != 0 ? ShardSize{ShardSize::Unit::kBytes, settings.shard_size} : ShardSize{};
}

}  // namespace

WriteStep::WriteStep(Context& context, std::string path, std::vector<std::string> columns,
                     const Schema* schema)
    : Step(context, "write " + shown(path)), path_(std::move(path)) {
  const Settings& settings = context.settings;
  if (!settings.plan.empty()) return;
  refuse_to_replace_input(context, path_);
  writer_ = std::make_unique<TableWriter>(context.world, context.pool,
                                          TableOutput{.path = path_,
                                                      .columns = std::move(columns),
                                                      .for_spreadsheet = settings.for_spreadsheet,
                                                      .omit_header = settings.omit_header,
                                                      .shard_size = shard_size_of(settings),
                                                      .schema = schema != nullptr ? *schema : Schema()});
  rows_ = &writer_->rows();
}

WriteStep::~WriteStep() = default;

bool WriteStep::waits_for_earlier_segments() const { return writer_->waits_for_earlier_segments(); }

void WriteStep::begin_segment(std::size_t /*input*/, Segment segment) {
  writer_->begin_segment(segment);
  if (journal_ != nullptr) journal_->begin_segment(segment);
}

void WriteStep::end_segment(std::size_t /*input*/, Segment segment) {
  if (journal_ != nullptr) {
    rows_->flush();
    journal_->end_segment(segment);
  }
  writer_->end_segment(segment);
}

std::string WriteStep::saved_as(const std::string& /*label*/) const {
  return fmt::format("write {}", static_cast<int>(rows_->format()));
}

// A record is a page of rows. Its key is their number and their format.
void WriteStep::set_journal(std::size_t /*input*/, Journal* journal) {
  journal_ = journal;
  writer_->on_rows = nullptr;
  if (journal == nullptr) return;
  writer_->on_rows = [this, before = rows_->rows()](std::string_view rows) mutable {
    const std::uint64_t count = rows_->rows() - std::exchange(before, rows_->rows());
    journal_->add(
        sizeof count + sizeof(RowFormat) + rows.size(),
        [&](char* out) { return store(store(out, count), rows_->format()); },
        [&](char* out) { return copy_bytes(out, rows); });
  };
}

void WriteStep::restore(std::size_t /*input*/, const Record& record) {
  const auto count = load<std::uint64_t>(record.key.data());
  rows_->append(load<RowFormat>(record.key.data() + sizeof count), record.value, count);
}

void WriteStep::close(std::size_t /*input*/) {
  context().progress.clear();
  if (writer_->is_direct()) context().progress.yield_to_standard_output();
  const std::uint64_t rows = writer_->commit();
  writer_.reset();
  context().progress.note(fmt::format("wrote {} to {}", format_count(rows, "row"), shown(path_)));
}

}  // namespace rankfold
