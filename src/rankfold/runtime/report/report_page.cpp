// The report as HTML.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "rankfold/base/units.h"
#include "rankfold/runtime/report/report.h"

namespace rankfold {
namespace {

constexpr std::size_t kColours = 7;

constexpr const char* kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --line: #8885; --faint: #8881 }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 72em; margin: 2em auto; padding: 0 1em }
h1 { margin: 0 } h2 { font-size: 1.15em; margin: 1.8em 0 .5em }
h1, p, summary, .step { overflow-wrap: anywhere }
.c0 { --c: #3b7dd8 } .c1 { --c: #e08a1e } .c2 { --c: #2a9d74 } .c3 { --c: #c9558f }
.c4 { --c: #7d63cf } .c5 { --c: #2aa3bd } .c6 { --c: #a09a2a }
i { display: inline-block; width: .75em; height: .75em; margin-right: .45em; border-radius: 2px; background: var(--c) }
#bottleneck { padding: .7em 1em; border-left: 4px solid var(--c); background: var(--faint) }
.note, .axis, .arrow, .lane > span { font-size: .85em; opacity: .75 }
.wide { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3em .6em; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap }
th:first-child, td:first-child { min-width: 12em; text-align: left; white-space: normal }
.lane { display: flex; height: var(--lane); margin-bottom: 1px }
.lane > span { width: 9rem; overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
.lane > div { position: relative; flex: 1; background: var(--faint) }
.crowded .lane:not(:nth-child(8n + 1)) > span { visibility: hidden }
.crowded .lane > span { height: 1.4em; line-height: 1 }
.bar { position: absolute; height: 100%; min-width: 1px; background: color-mix(in srgb, var(--c) 30%, transparent) }
.bar > div { height: 100%; background: var(--c) }
.axis { display: flex; justify-content: space-between; margin-left: 9rem; border-top: 1px solid var(--line) }
#plan > div { display: flex; justify-content: center; align-items: end; gap: 2em; text-align: center }
.step { display: inline-block; padding: .25em .9em; border: 1px solid var(--line); border-radius: 6px; background: var(--faint) }
summary { padding: .25em 0; cursor: pointer }
</style>
)";

// For text, and for attributes in double quotes.
std::string escaped(std::string_view text) {
  std::string html;
  for (const char byte : text) {
    if (byte == '&' || byte == '<' || byte == '"') {
      html += fmt::format("&#{};", int{byte});
    } else {
      html += byte;
    }
  }
  return html;
}

std::string number(std::uint64_t value) {
  const std::string counted = format_count(value, "");
  return counted.substr(0, counted.find(' '));
}

double percent(double part, double whole) {
  return whole > 0 ? std::clamp(100 * part / whole, 0.0, 100.0) : 0;
}

std::string stage_name(const Report& report, std::size_t stage) {
  return fmt::format(R"(<i class="c{}"></i>{})", stage % kColours, escaped(report.stages[stage].label));
}

constexpr const char* kAmountHeads = "<th>Time<th>Waiting<th>Records<th>Received<th>Spilled<th>Peak memory";

std::string amount_cells(const StageRecord& record, std::size_t ranks) {
  const double seconds = record.end - record.start;
  return fmt::format("<td>{}<td>{:.0f}%<td>{}<td>{}<td>{}<td>{}", format_seconds(seconds),
                     percent(record.traffic.seconds_waiting, seconds * static_cast<double>(ranks)),
                     number(record.items), format_bytes(record.traffic.bytes_received),
                     format_bytes(record.bytes_spilled), format_bytes(record.peak_memory));
}

std::string headline(const Report& report) {
  std::string html = fmt::format(
      "<title>{0} report</title>\n<h1>{0}</h1>\n<p id=\"summary\">{1} on {2} and {3}, with a budget of {4} a "
      "rank.\n",
      escaped(report.job), format_seconds(report.seconds), format_count(report.hosts.size(), "rank"),
      format_count(std::set(report.hosts.begin(), report.hosts.end()).size(), "host"),
      format_bytes(report.memory_budget));
  const StageReport* const longest = report.longest_stage();
  if (longest == nullptr) return html;
  return html +
         fmt::format(
             R"(<p id="bottleneck" class="c{}"><b>Bottleneck: {}</b>, in “{}”, which took {:.0f}% of the time. {})",
             static_cast<std::size_t>(longest - report.stages.data()) % kColours, longest->bottleneck,
             escaped(longest->label), percent(longest->seconds(), report.seconds),
             escaped(longest->explanation));
}

std::string stage_table(const Report& report) {
  std::string html = fmt::format(
      R"(<h2>Stages</h2><div class="wide"><table id="stages"><tr><th>Stage{}<th>Skew<th>Limited by)",
      kAmountHeads);
  for (std::size_t i = 0; i < report.stages.size(); ++i) {
    const StageReport& stage = report.stages[i];
    html += fmt::format("\n<tr><td>{}{}<td>{:.2f}×<td title=\"{}\">{}", stage_name(report, i),
                        amount_cells(stage.total, stage.ranks.size()), stage.record_skew,
                        escaped(stage.explanation), stage.bottleneck);
  }
  return html + R"(</table></div><p class="note">Skew is the busiest rank’s records over the mean. )"
                "Peak memory is that of the largest rank, so far.\n";
}

std::string timeline(const Report& report) {
  const bool crowded = report.hosts.size() > 24;
  std::string html = fmt::format(R"(<h2>Timeline</h2><div id="timeline" class="{}" style="--lane: {}px">)",
                                 crowded ? "crowded" : "", crowded ? 5 : 20);
  for (std::size_t rank = 0; rank < report.hosts.size(); ++rank) {
    html += fmt::format("\n<div class=\"lane\"><span>{} · {}</span><div>", rank, escaped(report.hosts[rank]));
    for (std::size_t i = 0; i < report.stages.size(); ++i) {
      const StageRecord& record = report.stages[i].ranks[rank];
      const double seconds = record.end - record.start;
      html += fmt::format(
          R"(<div class="bar c{}" style="left: {:.2f}%; width: {:.2f}%" title="Rank {}, {}: {}, {} of it waiting">)"
          R"(<div style="width: {:.1f}%"></div></div>)",
          i % kColours, percent(record.start, report.seconds), percent(seconds, report.seconds), rank,
          escaped(report.stages[i].label), format_seconds(seconds),
          format_seconds(record.traffic.seconds_waiting),
          100 - percent(record.traffic.seconds_waiting, seconds));
    }
    html += "</div></div>";
  }
  html += R"(</div><div class="axis">)";
  for (const double part : {0.0, 0.25, 0.5, 0.75, 1.0})
    html += fmt::format("<span>{}</span>", format_seconds(part * report.seconds));
  return html +
         R"(</div><p class="note">The pale part of a bar is all the time that the rank waited for others )"
         "during that stage.\n";
}

// A step stands in the row below the last of its inputs, and names those that are not simply above it.
std::string plan_diagram(const PlanDrawing& plan) {
  const std::size_t steps = plan.labels().size();
  std::vector<std::size_t> depths(steps);
  std::vector<std::size_t> widths(steps);
  for (const PlanDrawing::Arrow& arrow : plan.arrows())
    depths[arrow.to] = std::max(depths[arrow.to], depths[arrow.from] + 1);
  for (const std::size_t depth : depths) ++widths[depth];
  std::vector<std::string> arrows(steps);
  for (const PlanDrawing::Arrow& arrow : plan.arrows()) {
    const bool is_above = depths[arrow.from] + 1 == depths[arrow.to] && widths[depths[arrow.from]] == 1;
    arrows[arrow.to] +=
        fmt::format(R"(<div class="arrow">↓ {} {}</div>)",
                    is_above ? "" : fmt::format("from {}", arrow.from + 1), escaped(arrow.label));
  }
  std::vector<std::string> rows(steps);
  for (std::size_t step = 0; step < steps; ++step) {
    rows[depths[step]] += fmt::format(R"(<div>{}<div class="step">{}. {}</div></div>)", arrows[step],
                                      step + 1, escaped(plan.labels()[step]));
  }
  std::string html = R"(<h2>Plan</h2><div id="plan">)";
  for (const std::string& row : rows) html += row.empty() ? "" : "<div>" + row + "</div>\n";
  return html + "</div>\n";
}

std::string rank_tables(const Report& report) {
  std::string html = "<h2>By rank</h2>";
  for (std::size_t i = 0; i < report.stages.size(); ++i) {
    html += fmt::format(R"(<details><summary>{}</summary><div class="wide"><table><tr><th>Rank{}<th>Sent)",
                        stage_name(report, i), kAmountHeads);
    for (std::size_t rank = 0; rank < report.hosts.size(); ++rank) {
      const StageRecord& record = report.stages[i].ranks[rank];
      html += fmt::format("\n<tr><td>{} · {}{}<td>{}", rank, escaped(report.hosts[rank]),
                          amount_cells(record, 1), format_bytes(record.traffic.bytes_sent));
    }
    html += "</table></div></details>\n";
  }
  return html;
}

}  // namespace

std::string to_html(const Report& report) {
  return kHead + headline(report) + stage_table(report) + timeline(report) + plan_diagram(report.plan) +
         rank_tables(report) + "</html>\n";
}

}  // namespace rankfold
