#include "rankfold/runtime/report/diagnosis.h"

#include <algorithm>
#include <array>
#include <functional>

#include "rankfold/runtime/report/remedies.h"

namespace rankfold {
namespace {

constexpr std::size_t kMostAdvice = 3;

HoldUp find_hold_up(const std::vector<StageRecord>& ranks) {
  const auto longest = std::ranges::max_element(ranks, {}, seconds_working);
  return {static_cast<std::size_t>(longest - ranks.begin()),
          std::max(0.0, seconds_working(*longest) - mean_of(ranks, seconds_working))};
}

Bottleneck find_bottleneck(const std::vector<StageRecord>& ranks, const StageDiagnosis& stage) {
  const StageRecord& longest = ranks[stage.hold_up.rank];
  const Traffic& traffic = stage.total.traffic;
  const double notable = kNotableShare * stage.seconds();
  if (stage.hold_up.seconds > kNotableShare * mean_of(ranks, seconds_working)) {
    const bool had_more =
        static_cast<double>(longest.items) > (1 + kNotableShare) * mean_of(ranks, &StageRecord::items);
    return had_more ? Bottleneck::kSkew : Bottleneck::kSlowRank;
  }
  if (traffic.network_bytes > 0 && traffic.seconds_blocked > notable * static_cast<double>(ranks.size()))
    return Bottleneck::kNetwork;
  if (stage.total.bytes_spilled > 0) return Bottleneck::kSpilling;
  return seconds_off_core(longest) > notable ? Bottleneck::kOffCore : Bottleneck::kCompute;
}

StageDiagnosis diagnose_stage(const Report& report, const StageReport& measured) {
  StageDiagnosis stage;
  stage.total = total_of(measured.ranks);
  stage.hold_up = find_hold_up(measured.ranks);
  stage.bottleneck = find_bottleneck(measured.ranks, stage);
  explain_stage(report, measured, stage);
  return stage;
}

HoldUp add_up_delays(const std::vector<StageDiagnosis>& stages, std::size_t ranks) {
  std::vector<double> delays(ranks);
  for (const StageDiagnosis& stage : stages) delays[stage.hold_up.rank] += stage.hold_up.seconds;
  const auto most = std::ranges::max_element(delays);
  return {static_cast<std::size_t>(most - delays.begin()), *most};
}

void add_to_advice(std::vector<Advice>& all, const Remedy& remedy, std::size_t stage, double seconds) {
  const auto same =
      std::ranges::find_if(all, [&](const Advice& advice) { return advice.remedy.change == remedy.change; });
  if (same == all.end()) return all.push_back({{stage}, remedy, seconds});
  same->stages.push_back(stage);
  same->seconds += seconds;
  if (same->remedy.seconds_saved) *same->remedy.seconds_saved += remedy.seconds_saved.value_or(0);
}

// The remedies for the most time. That for spilling is always among them, whatever else limited its stages.
std::vector<Advice> choose_advice(const Report& report, const Diagnosis& found) {
  std::vector<Advice> advice;
  std::vector<Advice> for_spilling;
  for (std::size_t i = 0; i < found.stages.size(); ++i) {
    const StageDiagnosis& stage = found.stages[i];
    if (stage.bottleneck != Bottleneck::kSpilling) add_to_advice(advice, stage.remedy, i, stage.seconds());
    if (stage.total.bytes_spilled > 0)
      add_to_advice(for_spilling, remedy_for_spilling(report), i, stage.seconds());
  }
  if (const double outside = found.seconds_outside_stages; outside > kNotableShare * report.seconds)
    advice.push_back({{}, remedy_outside_stages(outside), outside});

  const auto sort = [&] { std::ranges::stable_sort(advice, std::greater{}, &Advice::seconds); };
  sort();
  while (advice.size() + for_spilling.size() > 1 &&
         (advice.size() > kMostAdvice || advice.back().seconds < kWorthwhileShare * report.seconds))
    advice.pop_back();
  advice.insert(advice.end(), for_spilling.begin(), for_spilling.end());
  sort();
  return advice;
}

}  // namespace

const char* name_of(Bottleneck bottleneck) {
  constexpr std::array kNames{"skew", "slow rank", "network", "spilling", "disk or shared cores", "compute"};
  return kNames.at(static_cast<std::size_t>(bottleneck));
}

Diagnosis diagnose(const Report& report) {
  Diagnosis found;
  if (report.stages.empty()) return found;
  double in_stages = 0;
  for (const StageReport& measured : report.stages) {
    const StageDiagnosis& stage = found.stages.emplace_back(diagnose_stage(report, measured));
    in_stages += stage.seconds();
    if (stage.total.bytes_spilled > 0) found.memory_to_end_spilling = memory_to_end_spilling(report);
  }
  found.longest_stage = static_cast<std::size_t>(
      std::ranges::max_element(found.stages, {}, &StageDiagnosis::seconds) - found.stages.begin());
  found.seconds_outside_stages = std::max(0.0, report.seconds - in_stages);
  if (report.hosts.size() > 1) found.hold_up = add_up_delays(found.stages, report.hosts.size());
  found.advice = choose_advice(report, found);
  return found;
}

}  // namespace rankfold
