// The report as HTML: the frame of the page, its styles and its plan.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "rankfold/base/units.h"
#include "rankfold/runtime/report/page_parts.h"

namespace rankfold {
namespace report_page {
namespace {

constexpr std::size_t kColours = 7;

constexpr const char* kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --line: #8885; --faint: #8881; --mark: #ffe066; --names: min(13rem, 42vw) }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 76em; margin: 1.5em auto; padding: 0 1em }
h1 { margin: 0 } h2 { font-size: 1.15em; margin: 1.6em 0 .5em } p, ol { margin: .5em 0 }
h1, p, li, summary, .step, td:first-child { overflow-wrap: anywhere }
mark { padding: 0 .2em; border-radius: 3px; background: var(--mark); color: #000 }
.c0 { --c: #3b7dd8 } .c1 { --c: #e08a1e } .c2 { --c: #2a9d74 } .c3 { --c: #c9558f }
.c4 { --c: #7d63cf } .c5 { --c: #2aa3bd } .c6 { --c: #a09a2a }
i { display: inline-block; width: .75em; height: .75em; margin-right: .35em; border-radius: 2px; background: var(--c) }
.note, .axis, .arrow, .lane > span, #key, caption { font-size: .85em }
.note, .axis, .arrow, caption { opacity: .75 }
#answers { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(19em, 100%), 1fr)); gap: .8em; margin-top: 1em }
section { padding: .8em 1em; border: 1px solid var(--line); border-radius: 8px; background: var(--faint) }
section h2 { margin: 0; font-size: .95em; opacity: .75 }
.answer, #what > h2 + ol > li:first-child > bdi { font-size: 1.1em; font-weight: 600 }
ol { padding-left: 1.4em } li { margin-bottom: .5em }
.wide { overflow-x: auto; font-size: .92em }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3em .5em; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap }
th:first-child, td:first-child { min-width: 12em; text-align: left; white-space: normal }
tfoot { font-weight: 600 } caption { text-align: left }
#uses td { padding: 0 .4em 0 0; border: 0; font-size: .9em }
#uses td:last-child { width: 25% } #uses div { height: .7em; background: #888 }
#key > span { display: inline-block; margin-right: 1em }
.lane { display: flex; height: 20px; margin-bottom: 2px }
.lane > span { width: var(--names); overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
.lane > div { position: relative; flex: 1; background: var(--faint) }
.marked > div { outline: 2px solid; z-index: 1 }
.bar { position: absolute; height: 100%; min-width: 1px; background: color-mix(in srgb, var(--c) 30%, transparent) }
.bar > div { height: 100%; background: var(--c) }
.axis { display: flex; justify-content: space-between; margin-left: var(--names); border-top: 1px solid var(--line) }
#plan > div { display: flex; justify-content: center; align-items: end; gap: 1em; text-align: center }
.step { display: inline-block; padding: .25em .9em; border: 1px solid var(--line); border-radius: 6px; background: var(--faint) }
summary { padding: .25em 0; cursor: pointer }
</style>
)";

std::string heading(const Report& report) {
  return fmt::format(
      "<title>{0} report</title>\n<h1>{0}</h1>\n<p id=\"summary\">{1} on {2} and {3}, with a budget of {4} a "
      "rank.</p>\n",
      escaped(report.job), format_seconds(report.seconds), format_count(report.hosts.size(), "rank"),
      format_count(std::set(report.hosts.begin(), report.hosts.end()).size(), "host"),
      format_bytes(report.memory_budget));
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
                    is_above ? "" : fmt::format("from step {}", arrow.from + 1), escaped(arrow.label));
  }
  std::vector<std::string> rows(steps);
  for (std::size_t step = 0; step < steps; ++step) {
    rows[depths[step]] += fmt::format(R"(<div>{}<div class="step">Step {}: {}</div></div>)", arrows[step],
                                      step + 1, isolated(plan.labels()[step]));
  }
  std::string html = R"(<h2>Plan</h2><div id="plan">)";
  for (const std::string& row : rows) html += row.empty() ? "" : "<div>" + row + "</div>\n";
  return html + "</div>\n";
}

}  // namespace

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

std::string isolated(std::string_view text) { return "<bdi dir=\"ltr\">" + escaped(text) + "</bdi>"; }

double percent(double part, double whole) {
  return whole > 0 ? std::clamp(100 * part / whole, 0.0, 100.0) : 0;
}

std::string colour_of(std::size_t stage) { return fmt::format("c{}", stage % kColours); }

std::string stage_name(const Report& report, std::size_t stage) {
  return fmt::format(R"(<i class="{}"></i>Stage {} ({}))", colour_of(stage), stage + 1,
                     isolated(report.stages[stage].label));
}

}  // namespace report_page

std::string to_html(const Report& report) {
  using namespace report_page;
  const Diagnosis found = diagnose(report);
  std::string html = kHead + heading(report);
  if (!found.stages.empty()) {
    html += answers(report, found) + timeline(report, found) + stage_table(report, found) +
            rank_tables(report, found);
  }
  return html + plan_diagram(report.plan) + "</html>\n";
}

}  // namespace rankfold
