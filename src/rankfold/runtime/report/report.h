// What --report tells: each rank's share of each stage, and what held the stage up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/runtime/plan.h"

namespace rankfold {

struct StageReport {
  std::string label;
  std::vector<StageRecord> ranks;

  // Over all ranks, but for the peak and the collectives, which are the greatest of any rank.
  StageRecord total;
  // The busiest rank's share, over the mean.
  double record_skew = 1;
  double byte_skew = 1;
  double time_skew = 1;
  std::string bottleneck;  // "compute", "network", "skew", "slow rank", "spilling" or "disk or shared cores".
  std::string explanation;

  double seconds() const { return total.end - total.start; }
};

struct Report {
  std::string job;
  double seconds = 0;
  std::uint64_t memory_budget = 0;
  std::vector<std::string> hosts;    // Of each rank.
  std::vector<std::string> scratch;  // Likewise.
  PlanDrawing plan;
  std::vector<StageReport> stages;

  // Null if there is no stage.
  const StageReport* longest_stage() const;
};

// Collective. Only the root's has ranks and stages.
Report gather_report(const Plan& plan);

std::string to_json(const Report& report);
// One page that loads nothing and runs no script.
std::string to_html(const Report& report);

}  // namespace rankfold
