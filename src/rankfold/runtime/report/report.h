// What --report measures: each rank's share of each stage. diagnosis.h draws the conclusions.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/runtime/plan.h"

namespace rankfold {

struct StageReport {
  std::string label;
  std::vector<StageRecord> ranks;
};

struct Report {
  std::string job;
  double seconds = 0;
  std::uint64_t memory_budget = 0;
  std::uint64_t most_aside = 0;      // The greatest PagePool::most_aside() of any rank.
  std::vector<std::string> hosts;    // Of each rank.
  std::vector<std::string> scratch;  // Likewise.
  PlanDrawing plan;
  std::vector<StageReport> stages;
};

// Collective. Only the root's has ranks and stages.
Report gather_report(const Plan& plan);

std::string to_json(const Report& report);
// One page that loads nothing and runs no script.
std::string to_html(const Report& report);

}  // namespace rankfold
