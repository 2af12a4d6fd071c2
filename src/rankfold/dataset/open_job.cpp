#include "rankfold/dataset/open_job.h"

#include "rankfold/io/input/line_numbers.h"
#include "rankfold/runtime/checkpoint/coordinator.h"
#include "rankfold/runtime/report/outcome.h"

namespace rankfold {

OpenJob::OpenJob(MPI_Comm communicator, Settings settings)
    : communicator_(communicator), settings_(std::move(settings)), world_(communicator) {}

void OpenJob::open() {
  context_.emplace(world_, settings_);
  scratch_.emplace(world_, context_->pool, context_->scratch);
  job_.emplace(*context_);
  check_report_path(*context_);
}

void OpenJob::beat() {
  if (check_) check_();
  scratch_->check();
  context_->progress.tick();
  context_->coordinator->poll();
}

void OpenJob::run(const std::function<void(Job&)>& action) {
  try {
    world_.run([&] {
      if (!job_) open();
      context_->listings.forget_files();
      context_->settings.write_as(settings_);
      world_.set_heartbeat([this] { beat(); });
      action(*job_);
    });
  } catch (const Error& error) {
    throw with_line_number(communicator_, error);
  }
}

bool OpenJob::run_one_of_many(const std::string& name, const std::function<std::string(Job&)>& describe,
                              const std::function<void(Job&)>& action) {
  bool has_summary = false;
  run([&](Job& job) {
    Context& context = job.context();
    const Moved before{world_.bytes_sent(), context.pool.spilled_bytes()};
    context.progress.begin_action(name);
    context.coordinator->begin_action(describe(job));
    action(job);
    context.coordinator->end_action();
    context.progress.clear();
    has_summary = world_.any(context.progress.is_worth_a_summary());
    if (has_summary) print_summary(context, context.progress.action_seconds(), before);
  });
  return has_summary;
}

void OpenJob::publish() {
  // The work is done, so a signal has nothing left to stop.
  world_.set_heartbeat(nullptr);
  if (context_->coordinator->is_on() && context_->coordinator->checkpoint() == nullptr)
    job_->note("no stage of this job can be saved in a checkpoint");
  publish_outcome(job_->plan());
}

}  // namespace rankfold
