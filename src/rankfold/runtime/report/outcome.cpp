#include "rankfold/runtime/report/outcome.h"

#include <fmt/core.h>

#include <cstdio>

#include "rankfold/base/units.h"
#include "rankfold/io/input/block.h"
#include "rankfold/io/output/destination.h"
#include "rankfold/io/output/pending_file.h"
#include "rankfold/record/codec.h"
#include "rankfold/runtime/name_guards.h"
#include "rankfold/runtime/report/report.h"
#include "rankfold/runtime/resources.h"

namespace rankfold {
namespace {

void gather_warnings(World& world, Progress& progress) {
  const std::vector<std::string> own(progress.warnings().begin(), progress.warnings().end());
  if (!world.any(!own.empty())) return;
  for (const std::string& packed : world.gather(pack(own))) {
    for (std::string& line : unpack<std::vector<std::string>>(packed)) progress.warn(std::move(line));
  }
}

}  // namespace

void note_skipped(Context& context, const BadRecords& bad_records) {
  for (std::string& line : bad_records.summary(context.world)) context.progress.note_at_once(std::move(line));
}

void write_document(Context& context, const std::string& path, const std::string& text) {
  refuse_to_replace_input(context, path);
  write_whole(context.world, context.pool, path, text);
}

void print_summary(Context& context, double seconds, Moved before) {
  World& world = context.world;
  gather_warnings(world, context.progress);
  const std::uint64_t sent = world.sum(world.bytes_sent() - before.sent);
  const std::uint64_t spilled = world.sum(context.pool.spilled_bytes() - before.spilled);
  const std::uint64_t peak = world.max(peak_resident_bytes());
  context.progress.note(fmt::format("exchanged {}, spilled {}, peak memory {} a rank", format_bytes(sent),
                                    format_bytes(spilled), format_bytes(peak)));
  if (spilled > 0)
    context.progress.note("spills went to " + describe_spills(world, context.pool, context.scratch));
  std::string text = context.progress.summary(
      fmt::format("done in {} on {}", format_seconds(seconds), format_count(world.ranks(), "rank")));
  const int speaker = world.any(context.progress.has_yielded()) ? 1 : 0;
  if (speaker != 0) world.broadcast(text);
  // A closed standard error is no reason to fail a job.
  if (world.rank() == speaker) static_cast<void>(std::fputs(text.c_str(), stderr));
}

void check_report_path(Context& context) {
  const Settings& settings = context.settings;
  if (settings.report.empty() || !settings.plan.empty() || is_direct_output(context.world, settings.report))
    return;
  const PendingFile trial(context.world, settings.report);
  if (!is_direct_output(context.world, settings.output) && is_same_path(settings.output, settings.report))
    throw UsageError(settings.report +
                     ": this is both the output and the report. Give each a name of its own.");
}

void publish_outcome(const Plan& plan) {
  Context& context = plan.context();
  if (plan.is_dry()) {
    write_document(context, context.settings.plan, plan.drawing().to_dot(context.settings.name));
    return;
  }
  if (const std::string& path = context.settings.report; !path.empty()) {
    const Report report = gather_report(plan);
    write_document(context, path, has_ending(path, ".json") ? to_json(report) : to_html(report));
    context.progress.note("wrote the report to " + path);
  }
  print_summary(context, context.progress.seconds());
}

}  // namespace rankfold
