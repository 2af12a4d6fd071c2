// The timeline and the tables of the report's page.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "rankfold/base/units.h"
#include "rankfold/runtime/report/page_parts.h"
#include "rankfold/runtime/report/rank_groups.h"
#include "rankfold/runtime/resources.h"

namespace rankfold::report_page {
namespace {

// A job that loops may have thousands.
constexpr std::size_t kMostDetailedStages = 20;

constexpr const char* kAmountHeads =
    "<th>Time<th>Waiting<th>Records<th>Sent<th>Received<th>Spilled<th>Peak memory";

std::string with_commas(std::uint64_t value) {
  const std::string counted = format_count(value, "");
  return counted.substr(0, counted.find(' '));
}

// `record` is the sum of `ranks` ranks.
std::string amount_cells(const StageRecord& record, std::size_t ranks) {
  return fmt::format("<td>{}<td>{:.0f}%<td>{}<td>{}<td>{}<td>{}<td>{}", format_seconds(seconds_of(record)),
                     percent(record.traffic.seconds_waiting, seconds_of(record) * static_cast<double>(ranks)),
                     with_commas(record.items), format_bytes(record.traffic.bytes_sent),
                     format_bytes(record.traffic.bytes_received), format_bytes(record.bytes_spilled),
                     format_bytes(record.peak_memory));
}

std::vector<double> work_of_ranks(std::span<const StageReport> stages) {
  std::vector<double> work(stages.front().ranks.size());
  for (const StageReport& stage : stages) {
    for (std::size_t rank = 0; rank < work.size(); ++rank) work[rank] += seconds_working(stage.ranks[rank]);
  }
  return work;
}

bool held_job_up(const Diagnosis& found, std::span<const std::size_t> ranks) {
  return found.hold_up && ranks.size() == 1 && ranks.front() == found.hold_up->rank;
}

std::string marked_if(bool is_marked, const std::string& html) {
  return is_marked ? "<mark>" + html + "</mark>" : html;
}

std::string note_of(const std::string& html) { return "<p class=\"note\">" + html + "</p>\n"; }

std::string lane(const Report& report, const Diagnosis& found, const RankGroup& group) {
  const bool is_marked = held_job_up(found, group.ranks);
  std::string html =
      fmt::format("\n<div class=\"lane{}\"><span title=\"{}\">{}</span><div>", is_marked ? " marked" : "",
                  escaped(group.name), marked_if(is_marked, isolated(group.name)));
  for (std::size_t i = 0; i < report.stages.size(); ++i) {
    const StageRecord record = mean_record(report.stages[i].ranks, group.ranks);
    const double seconds = seconds_of(record);
    html += fmt::format(
        R"(<div class="bar {}" style="left: {:.2f}%; width: {:.2f}%" title="Stage {}: {}, {} of it waiting">)"
        R"(<div style="width: {:.1f}%"></div></div>)",
        colour_of(i), percent(record.start, report.seconds), percent(seconds, report.seconds), i + 1,
        format_seconds(seconds), format_seconds(record.traffic.seconds_waiting),
        percent(seconds_working(record), seconds));
  }
  return html + "</div></div>";
}

// In the order in which they ran.
std::vector<std::size_t> longest_stages(const Diagnosis& found) {
  std::vector<std::size_t> stages(found.stages.size());
  std::iota(stages.begin(), stages.end(), 0);
  std::ranges::stable_sort(stages, std::greater{}, [&](std::size_t i) { return found.stages[i].seconds(); });
  stages.resize(std::min(stages.size(), kMostDetailedStages));
  std::ranges::sort(stages);
  return stages;
}

std::string about_the_peak(std::uint64_t peak, std::uint64_t budget) {
  std::string measured = "Peak memory is the most that any rank has had so far.";
  if (peak <= budget) return measured;
  std::string above = fmt::format(
      "{} It is above the budget of {}, which counts the job’s data: the program and MPI may take {} more.",
      measured, format_bytes(budget), format_bytes(kBeyondBudget));
  if (peak <= budget + kBeyondBudget) return above;
  return fmt::format(
      "{} <b>It is {} above that too.</b> The job’s own functions or the MPI library hold memory that the "
      "budget does not count. Allow a rank {}, or lower --memory by the excess.",
      above, format_bytes(peak - budget - kBeyondBudget), format_bytes(peak));
}

std::string rank_table(const Report& report, const Diagnosis& found, std::size_t i) {
  const StageDiagnosis& stage = found.stages[i];
  const RankGroups groups = group_ranks(report, work_of_ranks({&report.stages[i], 1}),
                                        {stage.hold_up.rank, found.hold_up.value_or(HoldUp()).rank});
  std::string html = fmt::format(
      R"(<details><summary>{}</summary><p><b>Bottleneck: {}.</b> {} {}</p><div class="wide"><table>)"
      R"(<tr><th>Rank<th>Working{})",
      stage_name(report, i), name_of(stage.bottleneck), isolated(stage.explanation),
      isolated(stage.remedy.change), kAmountHeads);
  for (const RankGroup& group : groups.rows) {
    const StageRecord record = mean_record(report.stages[i].ranks, group.ranks);
    const bool is_longest = found.hold_up && group.ranks == std::vector{stage.hold_up.rank};
    html += fmt::format("\n<tr><td>{}{}<td>{}{}",
                        marked_if(held_job_up(found, group.ranks), isolated(group.name)),
                        is_longest ? " <b>held this stage up</b>" : "",
                        format_seconds(seconds_working(record)), amount_cells(record, 1));
  }
  return html + "</table></div>" + note_of(groups.note) + "</details>\n";
}

}  // namespace

std::string timeline(const Report& report, const Diagnosis& found) {
  const RankGroups groups =
      group_ranks(report, work_of_ranks(report.stages), {found.hold_up.value_or(HoldUp()).rank});
  std::string html = R"(<h2>Timeline</h2><p id="key">)";
  for (const std::size_t stage : longest_stages(found))
    html += "<span>" + stage_name(report, stage) + "</span> ";
  html += R"(</p><div id="timeline">)";
  for (const RankGroup& group : groups.rows) html += lane(report, found, group);
  html += R"(</div><div class="axis">)";
  for (const double part : {0.0, 0.5, 1.0})
    html += fmt::format("<span>{}</span>", format_seconds(part * report.seconds));
  return html + "</div>" +
         note_of(
             "The solid part of a bar is work. The pale part is all the time that the rank waited for others "
             "during that stage. " +
             groups.note);
}

std::string stage_table(const Report& report, const Diagnosis& found) {
  std::string html = fmt::format(
      R"(<h2>Stages</h2><div class="wide"><table id="stages"><tr><th>Stage{}<th>Held up by<th>Bottleneck)",
      kAmountHeads);
  std::vector<StageRecord> totals;
  for (std::size_t i = 0; i < report.stages.size(); ++i) {
    const StageDiagnosis& stage = found.stages[i];
    const std::size_t rank = stage.hold_up.rank;
    const std::string hold_up = marked_if(held_job_up(found, {&rank, 1}), fmt::format("rank {}", rank)) +
                                ", " + format_seconds(stage.hold_up.seconds);
    html += fmt::format("\n<tr><td>{}{}<td>{}<td>{}", stage_name(report, i),
                        amount_cells(stage.total, report.hosts.size()), found.hold_up ? hold_up : "",
                        name_of(stage.bottleneck));
    totals.push_back(stage.total);
  }
  const StageRecord all = total_of(totals);
  html += fmt::format("\n<tfoot><tr><td>All stages{}<td><td></table></div><div id=\"notes\">",
                      amount_cells(all, report.hosts.size()));
  if (std::ranges::any_of(totals, [](const StageRecord& total) {
        return total.traffic.bytes_sent != total.traffic.bytes_received;
      }))
    html +=
        note_of("What one stage sends may arrive during the next, so a stage can receive more than it sent.");
  return html + note_of(about_the_peak(all.peak_memory, report.memory_budget)) + "</div>";
}

std::string rank_tables(const Report& report, const Diagnosis& found) {
  std::string html = "<h2>Each stage, by rank</h2>";
  if (found.stages.size() > kMostDetailedStages)
    html += note_of(fmt::format("These are the {} longest stages.", kMostDetailedStages));
  for (const std::size_t stage : longest_stages(found)) html += rank_table(report, found, stage);
  return html;
}

}  // namespace rankfold::report_page
