#include "rankfold/runtime/report/report.h"

#include <algorithm>

#include "rankfold/record/codec.h"

namespace rankfold {
namespace {

struct RankReport {
  std::string host;
  std::string scratch;
  std::uint64_t most_aside;
  std::vector<StageRecord> stages;
};

}  // namespace

Report gather_report(const Plan& plan) {
  Context& context = plan.context();
  RankReport own{host_name(), context.scratch, context.pool.most_aside(), plan.stages()};
  for (StageRecord& stage : own.stages) stage.label.clear();

  Report report;
  report.job = context.settings.name;
  report.seconds = context.progress.seconds();
  report.memory_budget = context.memory.limit();
  report.plan = plan.drawing();
  for (const std::string& bytes : context.world.gather(pack(own))) {
    RankReport rank = unpack<RankReport>(bytes);
    report.hosts.push_back(std::move(rank.host));
    report.scratch.push_back(std::move(rank.scratch));
    report.most_aside = std::max(report.most_aside, rank.most_aside);
    report.stages.resize(plan.stages().size());
    for (std::size_t i = 0; i < report.stages.size(); ++i)
      report.stages[i].ranks.push_back(rank.stages.at(i));
  }
  for (std::size_t i = 0; i < report.stages.size(); ++i) report.stages[i].label = plan.stages()[i].label;
  return report;
}

}  // namespace rankfold
