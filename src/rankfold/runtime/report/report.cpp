#include "rankfold/runtime/report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "rankfold/base/units.h"
#include "rankfold/record/codec.h"
#include "rankfold/runtime/resources.h"

namespace rankfold {
namespace {

using Json = nlohmann::ordered_json;

// A cause is named when it accounts for this much of a stage's time.
constexpr double kNotable = 0.25;

struct RankReport {
  std::string host;
  std::string scratch;
  std::vector<StageRecord> stages;
};

double busy_seconds(const StageRecord& rank) {
  return std::max(0.0, rank.end - rank.start - rank.traffic.seconds_waiting);
}

template <class Amount>
double skew(const std::vector<StageRecord>& ranks, Amount amount) {
  double sum = 0;
  double most = 0;
  for (const StageRecord& rank : ranks) {
    const auto value = static_cast<double>(amount(rank));
    sum += value;
    most = std::max(most, value);
  }
  return sum > 0 ? most * static_cast<double>(ranks.size()) / sum : 1;
}

void add_up(StageReport& stage) {
  StageRecord& total = stage.total;
  total.start = stage.ranks.front().start;
  for (const StageRecord& rank : stage.ranks) {
    total.start = std::min(total.start, rank.start);
    total.end = std::max(total.end, rank.end);
    total.items += rank.items;
    total.bytes_spilled += rank.bytes_spilled;
    total.peak_memory = std::max(total.peak_memory, rank.peak_memory);
    total.cpu_seconds += rank.cpu_seconds;
    total.traffic.bytes_sent += rank.traffic.bytes_sent;
    total.traffic.bytes_received += rank.traffic.bytes_received;
    total.traffic.network_bytes += rank.traffic.network_bytes;
    total.traffic.collectives = std::max(total.traffic.collectives, rank.traffic.collectives);
    total.traffic.seconds_waiting += rank.traffic.seconds_waiting;
    total.traffic.seconds_blocked += rank.traffic.seconds_blocked;
  }
  stage.record_skew = skew(stage.ranks, [](const StageRecord& rank) { return rank.items; });
  stage.byte_skew = skew(stage.ranks, [](const StageRecord& rank) { return rank.traffic.bytes_received; });
  stage.time_skew = skew(stage.ranks, busy_seconds);
}

void name_bottleneck(StageReport& stage, const std::vector<std::string>& hosts) {
  const StageRecord& total = stage.total;
  const double all_seconds = std::max(1e-9, stage.seconds() * static_cast<double>(hosts.size()));
  const auto busiest = std::ranges::max_element(stage.ranks, {}, busy_seconds);
  const auto rank = static_cast<std::size_t>(busiest - stage.ranks.begin());
  const double its_records = static_cast<double>(busiest->items * hosts.size()) /
                             static_cast<double>(std::max<std::uint64_t>(1, total.items));
  const double blocked = total.traffic.seconds_blocked / all_seconds;
  // A waiting rank may or may not be on a core, so this is the least that it can be.
  const double off_core = (busy_seconds(*busiest) - busiest->cpu_seconds) / std::max(1e-9, stage.seconds());
  const bool uneven = stage.time_skew > 1 + kNotable;

  const auto name = [&](const char* bottleneck, std::string explanation) {
    stage.bottleneck = bottleneck;
    stage.explanation = std::move(explanation);
  };
  if (uneven && its_records > 1 + kNotable) {
    name("skew",
         fmt::format("Rank {} had {:.2f} times the mean number of records. Look for a very common key, "
                     "or an input too small to divide.",
                     rank, its_records));
  } else if (uneven) {
    name("slow rank",
         fmt::format("Rank {} on {} worked {:.2f} times as long as the mean, and the others waited.", rank,
                     hosts[rank], stage.time_skew));
  } else if (total.traffic.network_bytes > 0 && blocked > kNotable) {
    name("network", fmt::format("Ranks waited {:.0f}% of the time for {} to cross between hosts. Use fewer, "
                                "larger nodes, or filter earlier.",
                                100 * blocked, format_bytes(total.traffic.network_bytes)));
  } else if (total.bytes_spilled > 0) {
    name("spilling",
         fmt::format("{} went to scratch. More ranks or a larger --memory would keep it in memory.",
                     format_bytes(total.bytes_spilled)));
  } else if (off_core > kNotable) {
    name(
        "disk or shared cores",
        fmt::format("Rank {} had work but was off its core for {:.0f}% of the time: it waited for a disk, or "
                    "for other processes.",
                    rank, 100 * off_core));
  } else {
    name("compute", fmt::format("Ranks were busy {:.0f}% of the time.",
                                100 * (1 - (total.traffic.seconds_waiting / all_seconds))));
  }
}

Json amounts(const StageRecord& record) {
  return {{"start", record.start},
          {"seconds", record.end - record.start},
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

Json to_json(const StageReport& stage) {
  Json json{{"label", stage.label}, {"bottleneck", stage.bottleneck}, {"explanation", stage.explanation}};
  json.update(amounts(stage.total));
  json["skew"] = {
      {"records", stage.record_skew}, {"bytes_received", stage.byte_skew}, {"time", stage.time_skew}};
  for (const StageRecord& rank : stage.ranks) json["ranks"].push_back(amounts(rank));
  return json;
}

}  // namespace

const StageReport* Report::longest_stage() const {
  return stages.empty() ? nullptr : &*std::ranges::max_element(stages, {}, &StageReport::seconds);
}

Report gather_report(const Plan& plan) {
  Context& context = plan.context();
  RankReport own{host_name(), choose_scratch(context.settings.scratch), plan.stages()};
  for (StageRecord& stage : own.stages) stage.label.clear();

  Report report{
      context.settings.name, context.progress.seconds(), context.memory.limit(), {}, {}, plan.drawing(), {}};
  for (const std::string& bytes : context.world.gather(pack(own))) {
    RankReport rank = unpack<RankReport>(bytes);
    report.hosts.push_back(std::move(rank.host));
    report.scratch.push_back(std::move(rank.scratch));
    report.stages.resize(plan.stages().size());
    for (std::size_t i = 0; i < report.stages.size(); ++i)
      report.stages[i].ranks.push_back(rank.stages.at(i));
  }
  for (std::size_t i = 0; i < report.stages.size(); ++i) {
    report.stages[i].label = plan.stages()[i].label;
    add_up(report.stages[i]);
    name_bottleneck(report.stages[i], report.hosts);
  }
  return report;
}

std::string to_json(const Report& report) {
  Json json{{"format_version", 1},
            {"job", report.job},
            {"seconds", report.seconds},
            {"ranks", report.hosts.size()},
            {"memory_budget", report.memory_budget},
            {"bottleneck", nullptr},
            {"hosts", report.hosts},
            {"scratch", report.scratch},
            {"plan", {{"steps", report.plan.labels()}, {"edges", Json::array()}}},
            {"stages", Json::array()}};
  if (const StageReport* const longest = report.longest_stage()) {
    json["bottleneck"] = {{"stage", longest - report.stages.data()},
                          {"kind", longest->bottleneck},
                          {"explanation", longest->explanation}};
  }
  for (const PlanDrawing::Arrow& arrow : report.plan.arrows())
    json["plan"]["edges"].push_back({{"from", arrow.from}, {"to", arrow.to}, {"label", arrow.label}});
  for (const StageReport& stage : report.stages) json["stages"].push_back(to_json(stage));
  // A file's name need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace rankfold
