// Runs the steps that a job has built, in as few passes as it can, and keeps a record of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "rankfold/comm/traffic.h"
#include "rankfold/runtime/report/plan_drawing.h"
#include "rankfold/runtime/step.h"

namespace rankfold {

// One rank's share of one pass.
struct StageRecord {
  std::string label;
  double start = 0;
  double end = 0;
  std::uint64_t items = 0;
  Traffic traffic{};
  double cpu_seconds = 0;
  std::uint64_t bytes_spilled = 0;
  std::uint64_t peak_memory = 0;
};

class Plan {
 public:
  explicit Plan(Context& context) : context_(context) {}
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() = default;

  Context& context() const { return context_; }
  // Under --plan, steps are drawn but never run.
  bool is_dry() const { return !context_.settings.plan.empty(); }

  // Collective. Feeds all inputs of `target`, now or at the end of together().
  void run(std::shared_ptr<Step> target);
  // Likewise, but always now.
  void run_now(std::shared_ptr<Step> target);
  // Collective. The targets that `body` asks for share their passes.
  void together(const std::function<void()>& body);
  // Collective. Runs now what together() has put off so far.
  void run_pending();
  // Records work that is done outside the steps, such as iterating, as a stage of its own.
  void run_stage(const std::string& label, const std::function<std::uint64_t()>& work_and_count_items);

  const std::vector<StageRecord>& stages() const { return stages_; }
  const PlanDrawing& drawing() const { return drawing_; }

 private:
  // Only then are past stages kept, since a script may run them without end.
  bool is_reported() const { return !context_.settings.report.empty(); }
  void find_unfed(Step& step, std::set<const Step*>& seen, std::vector<Outlet::Reader>& unfed) const;
  std::vector<Outlet::Reader> choose_pass(const std::vector<Outlet::Reader>& unfed) const;
  void run_pass(Step& from, const std::vector<Outlet::Reader>& readers);

  Context& context_;
  std::vector<std::shared_ptr<Step>> pending_;
  int gathering_ = 0;
  std::vector<StageRecord> stages_;
  PlanDrawing drawing_;
};

}  // namespace rankfold
