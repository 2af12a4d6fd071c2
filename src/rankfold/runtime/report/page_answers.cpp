// The top of the report's page.
#include <fmt/core.h>

#include <array>

#include "rankfold/base/units.h"
#include "rankfold/runtime/report/page_parts.h"

namespace rankfold::report_page {
namespace {

std::string time_and_share(double seconds, const Report& report) {
  return fmt::format("{} ({:.0f}% of the job)", format_seconds(seconds), percent(seconds, report.seconds));
}

// "stage 2", "stages 1, 2 and 4", "12 stages".
std::string stage_numbers(const std::vector<std::size_t>& stages) {
  if (stages.size() > 4) return format_count(stages.size(), "stage");
  std::string text = stages.size() > 1 ? "stages " : "stage ";
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (i > 0) text += i + 1 == stages.size() ? " and " : ", ";
    text += std::to_string(stages[i] + 1);
  }
  return text;
}

// What the mean rank did with the job's time.
std::string uses_of_time(const Report& report, const Diagnosis& found) {
  double work = 0;
  double off_core = 0;
  double blocked = 0;
  for (const StageReport& stage : report.stages) {
    work += mean_of(stage.ranks, seconds_working);
    off_core += mean_of(stage.ranks, seconds_off_core);
    blocked += mean_of(stage.ranks, [](const StageRecord& rank) { return rank.traffic.seconds_blocked; });
  }
  const double outside = found.seconds_outside_stages;
  const std::array uses{std::pair("computing", work - off_core),
                        std::pair("waiting for a disk or a core", off_core),
                        std::pair("waiting for data to cross", blocked),
                        std::pair("waiting for other ranks", report.seconds - outside - work - blocked),
                        std::pair("outside the stages", outside)};
  std::string html = R"(<table id="uses"><caption>The mean rank spent its time</caption>)";
  for (const auto& [use, seconds] : uses) {
    const double share = percent(seconds, report.seconds);
    if (share < 0.5) continue;
    html += fmt::format(R"(<tr><td>{0}<td>{1:.0f}%<td><div style="width: {1:.0f}%"></div>)", use, share);
  }
  return html + "</table>";
}

std::string where_the_time_went(const Report& report, const Diagnosis& found) {
  const StageDiagnosis& longest = found.stages[*found.longest_stage];
  return fmt::format(R"(<p class="answer">{} took {}.<p id="bottleneck"><b>Bottleneck: {}.</b> {}</p>{})",
                     stage_name(report, *found.longest_stage), time_and_share(longest.seconds(), report),
                     name_of(longest.bottleneck), isolated(longest.explanation), uses_of_time(report, found));
}

std::string who_held_it_up(const Report& report, const Diagnosis& found) {
  if (!found.hold_up) return R"(<p class="answer">None, since there was only one.)";
  const auto [rank, seconds] = *found.hold_up;
  const std::string who = fmt::format(R"(<mark>Rank {} on {}</mark>)", rank, isolated(report.hosts[rank]));
  std::string html;
  if (seconds < kWorthwhileShare * report.seconds) {
    html = fmt::format(R"(<p class="answer">None by much.<p>{} came closest, with {}.)", who,
                       time_and_share(seconds, report));
  } else {
    const StageDiagnosis* worst = nullptr;
    for (const StageDiagnosis& stage : found.stages) {
      if (stage.hold_up.rank == rank && (worst == nullptr || stage.hold_up.seconds > worst->hold_up.seconds))
        worst = &stage;
    }
    html = fmt::format(R"(<p class="answer">{} held it up by {}.)", who, time_and_share(seconds, report));
    if (worst != nullptr) {
      html += fmt::format("<p>Its longest delay was in stage {}. {}", worst - found.stages.data() + 1,
                          worst == &found.stages[*found.longest_stage] ? "" : isolated(worst->explanation));
    }
  }
  return html +
         R"(<p class="note">A stage is held up by the rank that works longest in it, for as long as that )"
         "rank works beyond the mean. This rank’s delays add up to the most.";
}

std::string what_to_change(const Report& report, const Diagnosis& found) {
  std::string html;
  if (report.seconds < 1)
    html = R"(<p class="answer">Little can be gained, since the job took under a second.)";
  html += "<ol>";
  for (const auto& [stages, remedy, seconds] : found.advice) {
    const std::string where = stages.empty() ? "outside the stages" : "in " + stage_numbers(stages);
    html += fmt::format(
        R"(<li>{}<br><span class="note">{}</span>)", isolated(remedy.change),
        remedy.seconds_saved
            ? fmt::format("Saves up to {} {}.", time_and_share(*remedy.seconds_saved, report), where)
            : fmt::format("Concerns {} {}.", time_and_share(seconds, report), where));
  }
  return html + "</ol>";
}

}  // namespace

std::string answers(const Report& report, const Diagnosis& found) {
  return fmt::format(
      "<div id=\"answers\">\n<section id=\"where\"><h2>Where did the time go?</h2>{}</section>\n"
      "<section id=\"who\"><h2>Which rank held the job up?</h2>{}</section>\n"
      "<section id=\"what\"><h2>What should I change?</h2>{}</section>\n</div>\n",
      where_the_time_went(report, found), who_held_it_up(report, found), what_to_change(report, found));
}

}  // namespace rankfold::report_page
