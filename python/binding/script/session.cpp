#include "binding/script/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <tuple>

#include "binding/script/process.h"
#include "binding/script/signals.h"
#include "rankfold/base/hash.h"
#include "rankfold/base/units.h"

namespace rankfold::python {
namespace {

using namespace std::chrono_literals;
using Purpose = Meeting::Purpose;

// How long a rank that has failed waits for the others. Later ranks wait longer, so that the first one has
// ended them before they too explain.
std::chrono::milliseconds patience_of(int rank) { return 2s + (100ms * std::min(rank, 20)); }

auto what_a_job_keeps(const Settings& settings) {
  const CheckpointOptions& checkpoint = settings.checkpoint;
  return std::tie(settings.memory, settings.scratch, settings.report, settings.plan, checkpoint.path,
                  checkpoint.keep, checkpoint.every.seconds, checkpoint.every.steps);
}

}  // namespace

Session& Session::get() {
  static Session& session = *new Session;
  return session;
}

void Session::start() {
  if (meeting_ || has_mpi_ended()) return;
  is_launched_ = has_process_manager();
  start_mpi(mpi_);
  try {
    if (mpi_) mpi_->check_connected();
  } catch (const Error& error) {
    start_error_ = error;
  }
  if (is_launched_) forget_launcher();
  process_ = getpid();
  world_size_ = meeting_.emplace().size();
  // MPI_Finalize deletes this attribute first, while MPI still works, whoever calls it.
  const auto on_finalize = [](MPI_Comm, int, void*, void*) {
    get().leave(0);
    return MPI_SUCCESS;
  };
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  MPI_Comm_free_keyval(&key);
  on_exit([](int status, void*) { get().exit_process(status); }, nullptr);
}

void Session::check_usable() const {
  if (acting_ != nullptr) {
    throw UsageError(
        "a function that runs inside an action cannot start another action, or configure one. Collect what "
        "it needs beforehand, or use a join.");
  }
  if (is_forked()) {
    throw UsageError(
        "a forked process cannot use its parent's ranks. Run actions in the parent, or start the process "
        "with multiprocessing's \"spawn\".");
  }
  if (gettid() != getpid())
    throw UsageError("only the main thread can run an action, or configure one. Call it from there.");
  if (has_left_ || has_mpi_ended())
    throw UsageError(
        "MPI has been finalized. Run all actions before MPI.Finalize(), or leave that call out.");
}

void Session::agree_on(std::uint64_t digest, const std::function<std::string()>& show) {
  Meeting::Outcome outcome;
  if (!failed_status_ && !ended_rank_) {
    outcome = meeting_->meet({Purpose::kAction, digest}).value();
    ended_rank_ = outcome.ended;
    if (outcome.failed) failed_status_ = outcome.status;
  }
  if (failed_status_) throw PeerExited{*failed_status_};
  if (ended_rank_) {
    throw UsageError(
        fmt::format("rank {} has left the script, while others call {}. Every rank must run the same "
                    "actions, so take them out of any test of the rank.",
                    *ended_rank_, show()));
  }
  if (!meeting_->has_moved()) meeting_->move_to(MPI_COMM_WORLD);
  if (outcome.are_actions_alike) return;

  std::string roots_digest = std::to_string(digest);
  meeting_->broadcast(roots_digest, 0);
  const int other = meeting_->first_rank_with(roots_digest != std::to_string(digest));
  std::string roots = show();
  std::string others = roots;
  meeting_->broadcast(roots, 0);
  meeting_->broadcast(others, other);
  if (roots == others) others = "the same with other functions, other inputs or other settings";
  throw UsageError(fmt::format(
      "the ranks have built different plans: rank 0 calls {}, and rank {} calls {}. Every rank "
      "must make the same calls with the same arguments. Only from_ranks() takes a rank's own data.",
      roots, other, others));
}

void Session::name_script(std::string name, std::vector<std::string> arguments) {
  settings_.name = std::move(name);
  settings_.job_options = std::move(arguments);
}

void Session::configure(Settings settings, std::optional<MPI_Comm> communicator) {
  if (communicator) start();
  const bool ends_job = job_ && what_a_job_keeps(settings) != what_a_job_keeps(settings_);
  if (ends_job || (communicator && meeting_->has_moved())) {
    agree_on(communicator ? 0 : ~std::uint64_t{0}, [] { return "configure()"; });
    close_job();
  }
  if (communicator) meeting_->move_to(*communicator);
  if (settings.checkpoint.path != settings_.checkpoint.path) history_.signatures.clear();
  settings_ = std::move(settings);
  if (!settings_.checkpoint.path.empty()) {
    if (!warning_) warning_.emplace();
  } else if (warning_) {
    std::exchange(warning_, std::nullopt)->release();
  }
}

void Session::open_job() {
  job_ = std::make_unique<OpenJob>(meeting_->communicator(), settings_);
  job_->watch(hooks.check_signals);
  job_->world().set_translator(hooks.translate);
  actions_ = summaries_ = 0;
}

void Session::run(const Action& action) {
  if (start_error_) throw Error(*start_error_);
  const CheckpointOptions& checkpoint = settings_.checkpoint;
  const std::string shared = fmt::format("{}\n{}\n{}", checkpoint.path, settings_.report, settings_.plan);
  agree_on(hash_bytes(shared, action.digest), action.show);

  using enum ActionSignals::Response;
  const ActionSignals::Response without_checkpoint = is_launched_ ? kInterrupt : kDie;
  const ActionSignals signals(checkpoint.path.empty() ? without_checkpoint : kSave);
  if (!job_) open_job();
  const auto describe = [&](Job& job) {
    acting_ = &job;
    Context& context = job.context();
    context.progress.set_enabled(context.world.is_root() && !settings_.quiet);
    context.progress.set_wording(hooks.reword);
    if (actions_++ == 0) context.coordinator->continue_from(history_);
    return context.coordinator->is_on() && context.world.is_root() ? action.describe() : "";
  };
  try {
    if (job_->run_one_of_many(settings_.name + ": " + action.name, describe, action.body)) ++summaries_;
    acting_ = nullptr;
  } catch (const Error& error) {
    has_action_failed_ = true;
    was_stopped_ = was_stopped_ || error.code() == ExitCode::kStopped;
    drop_job();
    throw;
  }
}

// Collective.
void Session::close_job() {
  if (!job_) return;
  const ActionSignals signals(ActionSignals::Response::kDie);
  const bool follows_failure = std::exchange(has_action_failed_, false);
  job_->watch(nullptr);
  job_->world().set_translator(nullptr);
  try {
    job_->run([&](Job& job) {
      Progress& progress = job.context().progress;
      const bool has_news = !settings_.report.empty() || (summaries_ < actions_ && !is_interactive);
      progress.begin_action(settings_.name);
      progress.set_enabled(job.context().world.is_root() && !settings_.quiet && has_news);
      progress.set_wording([](std::string_view line) { return std::string(line); });
      progress.note("ran " + format_count(actions_, "action") + (follows_failure ? " since one failed" : ""));
      job_->publish();
    });
  } catch (const Error&) {
    drop_job();
    throw;
  }
  drop_job();
}

void Session::drop_job() {
  if (!job_) return;
  // Destroying the job would give SIGTERM the meaning that it had during its first action.
  const ActionSignals signals(ActionSignals::Response::kDie);
  if (const Context* const context = job_->context()) {
    history_ = context->coordinator->history();
    if (const Checkpoint* const checkpoint = context->coordinator->checkpoint())
      std::ranges::move(checkpoint->files_to_remove(), std::back_inserter(checkpoint_files_));
  }
  hooks.drop_caches();
  acting_ = nullptr;
  job_.reset();
}

void Session::fail(const Meeting::Errand& errand, const std::function<void()>& explain) {
  if (!meeting_ || is_forked() || failed_status_ || has_mpi_ended()) return explain();
  failed_status_ = errand.status;
  const auto outcome = meeting_->meet(errand, patience_of(errand.is_witness ? 0 : meeting_->rank()));
  if (!outcome || outcome->has_own_news) explain();
  // Ranks outside the communicator may be waiting for these, unless they are being stopped too.
  const bool leaves_others = meeting_->size() < world_size_ && !was_stopped_;
  if (outcome && !(leaves_others && outcome->failed == meeting_->rank())) return;
  static_cast<void>(std::fflush(nullptr));
  drop_job();
  MPI_Abort(MPI_COMM_WORLD, errand.status);
}

// Ranks that call an action meanwhile get an error, and come again.
void Session::wait_for_others_to_end() {
  // Before the first action, the others may have a communicator of their own, or no use for rankfold. If they
  // do come later, the meeting goes on within MPI_Finalize.
  const auto patience = meeting_->has_moved() ? std::nullopt : std::optional(100ms);
  while (const auto outcome = meeting_->meet({Purpose::kEnd}, patience)) {
    if (outcome->failed) failed_status_ = outcome->status;
    if (outcome->failed || !outcome->has_action) return;
  }
}

void Session::leave(int status) {
  if (is_forked() || std::exchange(has_left_, true)) return;
  // A function that calls exit() leaves its job in mid-action, where no meeting can be.
  if (acting_ != nullptr && world_size_ > 1) MPI_Abort(MPI_COMM_WORLD, std::max(status, 1));
  if (status != 0) fail({Purpose::kFailure, 0, status}, [] {});
  if (!failed_status_) wait_for_others_to_end();
  try {
    if (!failed_status_ && acting_ == nullptr) close_job();
  } catch (const Error& error) {
    if (meeting_->rank() == 0) fmt::print(stderr, "{}: {}\n", settings_.name, error.what());
    could_not_publish_ = true;
  }
  if (acting_ == nullptr) drop_job();
}

void Session::end_if_failed() {
  if (!failed_status_ || is_forked()) return;
  leave(*failed_status_);
  mpi_.reset();
}

void Session::exit_process(int status) {
  if (is_forked()) return;
  leave(status);
  mpi_.reset();
  if (status != 0 || failed_status_ || was_stopped_ || acting_ != nullptr) return;
  if (could_not_publish_) {
    static_cast<void>(std::fflush(nullptr));
    _exit(static_cast<int>(ExitCode::kFailed));
  }
  for (const std::string& path : checkpoint_files_) unlink(path.c_str());
}

}  // namespace rankfold::python
