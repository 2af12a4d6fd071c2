// Decides when a job saves, and knows what is saved. What goes into the files is up to the steps.
//
// A step adds what it takes in to a journal. A resumed job gives the journals back to their steps, skips the
// passes that fed them, and reads on from the first split that was not saved. A loop, such as PageRank's,
// saves files of its own between its iterations.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "rankfold/io/input/read_rounds.h"
#include "rankfold/runtime/checkpoint/checkpoint.h"
#include "rankfold/runtime/checkpoint/command_files.h"
#include "rankfold/runtime/checkpoint/journal.h"
#include "rankfold/runtime/checkpoint/stage_index.h"
#include "rankfold/runtime/checkpoint/stop_signals.h"
#include "rankfold/runtime/step.h"

namespace rankfold {

// Does nothing without --checkpoint. Functions are collective unless they are const, or say otherwise.
class Coordinator {
 public:
  using Readers = std::vector<Outlet::Reader>;
  static constexpr std::uint64_t kComplete = ~std::uint64_t{0};

  // The files of a loop: that of its state, and others whose names begin likewise.
  struct LoopFiles {
    std::string name;  // Empty if the state is in the checkpoint's main file.
    // Of all that the loop depends on. The main file needs none, since the checkpoint's identity is the
    // loop's.
    std::optional<std::uint64_t> signature;

    std::string part(const std::string& other) const {
      return name.empty() || other.empty() ? name + other : name + "." + other;
    }
  };

  // How far a run has come, which is the same in every run of the job.
  struct History {
    std::vector<std::uint64_t> signatures;  // Of the inputs that are enrolled.
    std::uint64_t seed = 0;                 // Of signatures. It stands for the loops and actions so far.
    std::uint64_t loops = 0;
    bool has_read_pipe = false;
  };

  // From now on SIGUSR1 and SIGTERM ask for a save. Not collective.
  explicit Coordinator(Context& context) : context_(context) {
    if (is_on()) signals_.emplace();
  }

  bool is_on() const { return !options().path.empty() && context_.settings.plan.empty(); }
  const CheckpointOptions& options() const { return context_.settings.checkpoint; }
  // Null until the job comes to something that can be saved.
  Checkpoint* checkpoint() const { return checkpoint_.get(); }

  // Makes what is saved from now on depend on these files, which the root gives.
  void add_code(const std::vector<NamedFiles>& files);

  // For a job of several actions, whose files and code are not known at its start. What an action saves
  // depends on the root's `description`, on the contents of the files that it lists, and on all earlier ones.
  void begin_action(std::string description);
  void end_action();
  // Lets a job that follows a failed one add to the same checkpoint. The root's history counts.
  const History& history() const { return history_; }
  void continue_from(const History& history);

  // Numbers the inputs that can be saved among those that `target` depends on. The numbers are the same in
  // every run of the job.
  void enrol(Step& target);
  // The first split that is not saved for `edge`, or kComplete.
  std::uint64_t position_of(const Edge& edge) const;

  // Gives the open readers what was saved, which is up to the same position for all, and starts their
  // journals. Returns how the source is to pause, or null if the pass can be saved only as a whole.
  ReadRounds* begin_pass(const Readers& readers);
  // Before the readers close.
  void end_pass(const Readers& readers);
  // After they have closed.
  void save_if_worthwhile();

  // For a loop that begins at the step `first`, and whose state depends on `identity`. If that names the
  // loop's files, and the job has saved nothing before, it becomes the identity of the whole checkpoint.
  // `result_options` are those that change only what the loop gives out.
  LoopFiles enrol_loop(Step& first, JobIdentity identity, const std::string& result_options);
  // Nothing if the file is not there, or is of a loop that the job no longer has.
  std::optional<Hdf5File> open(const LoopFiles& loop, const std::string& part);
  void save(const LoopFiles& loop, const std::string& part,
            const std::function<void(CheckpointWriter&)>& fill);
  // From begin_loop() to end_loop(), a signal waits for between_iterations(). Not collective.
  void begin_loop(const LoopFiles& loop) { running_loops_.insert(loop.name); }
  void end_loop(const LoopFiles& loop) { running_loops_.erase(loop.name); }
  // Calls `save_state` if it is time, and stops the job on a signal. `done` counts earlier runs' iterations
  // too.
  void between_iterations(std::uint64_t done, const std::function<void()>& save_state);

  // Keeps the checkpoint's lock alive. Stops the job on a signal, unless it is about to pause and save. Not
  // collective.
  void poll();

 private:
  using Clock = std::chrono::steady_clock;
  // With `loop`, its options stand for the job's.
  JobIdentity job_identity(const JobIdentity* loop = nullptr) const;
  // Adds to `identity` how the settings have files read.
  void open_checkpoint(JobIdentity identity);
  void open_index(const JobIdentity* loop = nullptr);
  void depend_on_files(std::vector<std::string> paths);
  void depend_on_listings();
  bool can_tell_input() const;
  bool claim_input(std::size_t number, std::uint64_t signature);
  std::uint64_t signature_of(const std::string& description) const;
  void enrol(Step& step, std::set<const Step*>& seen);
  void note_redone(const std::string& stage) const;
  bool is_journalled(const Outlet::Reader& reader) const;
  void restore(const Outlet::Reader& reader);
  bool has_passed(double seconds) const;
  bool is_due(bool has_enough_steps) const;
  void record_position(const Readers& readers, const ReadRounds& position);
  void pause(const Readers& readers);
  void save_stages();
  void save_part(std::uint64_t number, std::map<std::uint64_t, Journal>& journals);

  Context& context_;
  std::unique_ptr<Checkpoint> checkpoint_;
  std::optional<StopSignals> signals_;
  // Of the files that commands named before the checkpoint was opened, and after.
  std::string early_code_;
  std::string late_code_;
  std::optional<std::string> index_name_;  // Once the index is open.
  std::set<const Inputs*> fingerprinted_;
  std::vector<SavedInput> inputs_;
  History history_;
  bool has_actions_ = false;
  std::map<std::uint64_t, std::uint64_t> contents_;  // Of files that actions have listed, by their stamps.
  std::set<std::string> running_loops_;
  std::uint64_t earlier_parts_ = 0;  // Saved by earlier runs.
  std::uint64_t parts_ = 0;
  std::uint64_t parts_opened_ = 0;
  std::optional<std::uint64_t> passing_part_;  // Holds only states that the next save replaces.
  std::map<std::uint64_t, Journal> journals_;
  std::set<std::uint64_t> completed_now_;
  ReadRounds rounds_;
  bool is_saving_ = false;
  Clock::time_point saved_at_ = Clock::now();
  std::optional<Clock::time_point> signalled_at_;
};

}  // namespace rankfold
