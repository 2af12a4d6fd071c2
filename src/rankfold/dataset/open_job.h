// A job that stays open while its caller does other things. run_job() is such a job with one action.
#pragma once

#include <mpi.h>

#include <functional>
#include <optional>
#include <string>

#include "rankfold/dataset/job.h"
#include "rankfold/runtime/resources.h"

namespace rankfold {

// What an action has cached lasts for later ones, and must be destroyed before the job is.
class OpenJob {
 public:
  // Collective.
  OpenJob(MPI_Comm communicator, Settings settings);

  // Collective. Runs an action, which lists its files afresh. If any rank fails, all throw the same Error,
  // and the job can only be destroyed.
  void run(const std::function<void(Job&)>& action);
  // Collective. Like run(), for one of many actions. It has a summary under `name` unless it is brief.
  // `describe` gives what Coordinator::begin_action() takes. Returns whether it had a summary.
  bool run_one_of_many(const std::string& name, const std::function<std::string(Job&)>& describe,
                       const std::function<void(Job&)>& action);
  // Collective, and the last work of the last action. Writes the report and prints the summary.
  void publish();

  World& world() { return world_; }
  // Null until the first action has begun.
  Context* context() { return context_ ? &*context_ : nullptr; }
  // `check` is called about ten times a second during an action, and stops it by throwing.
  void watch(std::function<void()> check) { check_ = std::move(check); }

 private:
  void open();
  void beat();

  MPI_Comm communicator_;
  Settings settings_;
  std::function<void()> check_;
  World world_;
  std::optional<Context> context_;
  std::optional<ScratchGuard> scratch_;
  std::optional<Job> job_;
};

}  // namespace rankfold
