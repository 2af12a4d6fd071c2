#include "rankfold/api/write_step.h"

#include <fmt/core.h>

#include "rankfold/base/units.h"
#include "rankfold/io/pending_file.h"

namespace rankfold {
namespace {

std::string shown(const std::string& path) { return path.empty() || path == "-" ? "standard output" : path; }

}  // namespace

WriteStep::WriteStep(Context& context, std::string path, std::vector<std::string> columns)
    : Step(context, "write " + shown(path)), path_(std::move(path)) {
  if (!context.settings.plan.empty()) return;
  context.refuse_to_replace_input(path_);
  writer_.emplace(context.world, context.pool,
                  TableOutput{path_, std::move(columns), context.settings.for_spreadsheet});
}

void WriteStep::close(std::size_t /*input*/) {
  context().progress.clear();
  if (is_direct_output(context().world, path_)) context().progress.yield_to_standard_output();
  const auto [rows, blank_rows] = writer_->commit();
  writer_.reset();
  context().progress.note(fmt::format("wrote {} to {}", format_count(rows, "row"), shown(path_)));
  if (blank_rows > 0) {
    context().progress.note(
        fmt::format("warning: a job that reads this TSV will skip its {}. CSV keeps them.",
                    format_count(blank_rows, "blank row")));
  }
}

}  // namespace rankfold
