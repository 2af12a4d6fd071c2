// The ranks of a script, and their one job, from the import to the end of the process.
//
// The ranks meet before each action and when they leave, so none waits for one that has gone another way.
// The job lasts until an action fails or the settings change. Nothing here touches Python, because the exit
// status is known only after the interpreter has ended.
#pragma once

#include <unistd.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/cli/mpi_session.h"
#include "rankfold/comm/meeting.h"
#include "rankfold/dataset/open_job.h"
#include "rankfold/runtime/checkpoint/coordinator.h"

namespace rankfold::python {

class Session {
 public:
  // Thrown when another rank has failed outside an action, and has said why.
  struct PeerExited {
    int status;
  };

  struct Action {
    std::string name;
    std::uint64_t digest;                   // The same on all ranks.
    std::function<std::string()> show;      // The plan, for a message if it is not.
    std::function<std::string()> describe;  // All that the result depends on but its files. For checkpoints.
    std::function<void(Job&)> body;
  };

  // How the job deals with the language of its script.
  struct Hooks {
    std::function<void()> check_signals;
    std::function<Error(const std::exception&)> translate;
    std::string (*reword)(std::string_view) = nullptr;
    std::function<void()> drop_caches;
  };

  // It is never destroyed, so that a forked child leaves its parent's files and MPI alone.
  static Session& get();

  Hooks hooks;
  bool is_interactive = false;  // Then no summary is printed at the end.

  // Starts MPI if nobody has. It is ended with the process, unless another has started it.
  void start();
  // The ranks, once start() has been called.
  const Meeting* ranks() const { return meeting_ ? &*meeting_ : nullptr; }
  bool is_forked() const { return meeting_ && getpid() != process_; }
  // Null outside an action.
  Job* acting() const { return acting_; }

  // Throws unless this thread of this process may call configure() and run() now.
  void check_usable() const;

  const Settings& settings() const { return settings_; }
  // Collective if a job is open and must end for it. A communicator makes it collective over the old ranks,
  // if they have run an action, and over the new.
  void configure(Settings settings, std::optional<MPI_Comm> communicator);
  // For summaries and checkpoints, from the next job on.
  void name_script(std::string name, std::vector<std::string> arguments);

  // Collective, after start(). Throws the same Error on all ranks, or PeerExited.
  void run(const Action& action);

  // The script has failed on this rank. One of the ranks with the same `errand` calls `explain`. If the
  // others do not come soon, this ends them, and does not return.
  void fail(const Meeting::Errand& errand, const std::function<void()>& explain);
  // Ends the job and MPI now if the script has failed. Python may then end the process by a signal.
  void end_if_failed();

 private:
  Session() = default;

  void agree_on(std::uint64_t digest, const std::function<std::string()>& show);
  void open_job();
  void close_job();
  void drop_job();
  void leave(int status);
  void wait_for_others_to_end();
  void exit_process(int status);

  pid_t process_ = 0;
  bool is_launched_ = false;
  std::optional<MpiSession> mpi_;  // If rankfold has started MPI.
  std::optional<Error> start_error_;
  std::optional<Meeting> meeting_;
  int world_size_ = 1;

  Settings settings_;
  std::optional<EarlyWarning> warning_;
  std::unique_ptr<OpenJob> job_;
  Job* acting_ = nullptr;
  std::uint64_t actions_ = 0;
  std::uint64_t summaries_ = 0;
  bool has_action_failed_ = false;  // Since a job last ended well.

  // What the jobs so far have made of the checkpoint.
  Coordinator::History history_;
  std::vector<std::string> checkpoint_files_;

  std::optional<int> ended_rank_;
  std::optional<int> failed_status_;  // Once all ranks know that the script has failed.
  bool was_stopped_ = false;
  bool has_left_ = false;
  bool could_not_publish_ = false;
};

}  // namespace rankfold::python
