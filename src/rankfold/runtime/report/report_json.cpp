// The report as JSON.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "rankfold/runtime/report/diagnosis.h"

namespace rankfold {
namespace {

using Json = nlohmann::ordered_json;

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

// The greatest amount of any rank, over the mean.
template <class Amount>
double skew_of(const std::vector<StageRecord>& ranks, Amount amount) {
  const double mean = mean_of(ranks, amount);
  return mean > 0 ? static_cast<double>(amount(*std::ranges::max_element(ranks, {}, amount))) / mean : 1;
}

Json amounts(const StageRecord& record) {
  return {{"start", record.start},
          {"seconds", seconds_of(record)},
          {"records", record.items},
          {"bytes_sent", record.traffic.bytes_sent},
          {"bytes_received", record.traffic.bytes_received},
          {"network_bytes", record.traffic.network_bytes},
          {"bytes_spilled", record.bytes_spilled},
          {"peak_memory", record.peak_memory},
          {"collectives", record.traffic.collectives},
          {"cpu_seconds", record.cpu_seconds},
          {"seconds_waiting", record.traffic.seconds_waiting},
          {"seconds_blocked", record.traffic.seconds_blocked}};
}

Json json_of(const HoldUp& hold_up) { return {{"rank", hold_up.rank}, {"seconds", hold_up.seconds}}; }

Json json_of(const Remedy& remedy) {
  return {{"change", remedy.change}, {"seconds_saved", or_null(remedy.seconds_saved)}};
}

Json json_of(const StageReport& measured, const StageDiagnosis& stage) {
  Json json{{"label", measured.label},
            {"bottleneck", name_of(stage.bottleneck)},
            {"explanation", stage.explanation},
            {"remedy", json_of(stage.remedy)},
            {"held_up_by", measured.ranks.size() > 1 ? json_of(stage.hold_up) : Json()}};
  json.update(amounts(stage.total));
  json["skew"] = {
      {"records", skew_of(measured.ranks, [](const StageRecord& rank) { return rank.items; })},
      {"bytes_received",
       skew_of(measured.ranks, [](const StageRecord& rank) { return rank.traffic.bytes_received; })},
      {"time", skew_of(measured.ranks, seconds_working)}};
  for (const StageRecord& rank : measured.ranks) json["ranks"].push_back(amounts(rank));
  return json;
}

}  // namespace

std::string to_json(const Report& report) {
  const Diagnosis found = diagnose(report);
  Json json{{"format_version", 1},
            {"job", report.job},
            {"seconds", report.seconds},
            {"ranks", report.hosts.size()},
            {"memory_budget", report.memory_budget},
            {"memory_to_end_spilling", or_null(found.memory_to_end_spilling)},
            {"bottleneck", nullptr},
            {"held_up_by", found.hold_up ? json_of(*found.hold_up) : Json()},
            {"advice", Json::array()},
            {"hosts", report.hosts},
            {"scratch", report.scratch},
            {"plan", {{"steps", report.plan.labels()}, {"edges", Json::array()}}},
            {"stages", Json::array()}};
  if (found.longest_stage) {
    const StageDiagnosis& longest = found.stages[*found.longest_stage];
    json["bottleneck"] = {{"stage", *found.longest_stage},
                          {"kind", name_of(longest.bottleneck)},
                          {"explanation", longest.explanation}};
  }
  for (const Advice& advice : found.advice)
    json["advice"].emplace_back(json_of(advice.remedy))["stages"] = advice.stages;
  for (const PlanDrawing::Arrow& arrow : report.plan.arrows())
    json["plan"]["edges"].push_back({{"from", arrow.from}, {"to", arrow.to}, {"label", arrow.label}});
  for (std::size_t i = 0; i < report.stages.size(); ++i)
    json["stages"].push_back(json_of(report.stages[i], found.stages[i]));
  // A file's name need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace rankfold
