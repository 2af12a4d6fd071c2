// Checkpoints for any job. What the shuffling steps take in is saved as it arrives, so a resumed job refills
// them from the files, skips the passes that fed them, and reads on from the first split that was not saved.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "rankfold/io/hdf5/hdf5.h"
#include "rankfold/io/input/block_reader.h"
#include "rankfold/runtime/checkpoint/journal.h"
#include "rankfold/runtime/step.h"

namespace rankfold {

// Does nothing without --checkpoint, or where the job keeps a checkpoint of its own. All functions but
// position_of() and poll() are collective.
class StageCheckpoints {
 public:
  using Readers = std::vector<Outlet::Reader>;
  static constexpr std::uint64_t kComplete = ~std::uint64_t{0};

  explicit StageCheckpoints(Context& context) : context_(context) {}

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

  // Stops the job on a signal, unless the pass is about to pause and save.
  void poll();

 private:
  using Clock = std::chrono::steady_clock;
  struct Input {
    std::uint64_t signature = 0;
    std::uint64_t next_split = 0;
    std::uint64_t quoting_state = 0;
    std::vector<BegunStream> streams = {};  // NOLINT(*-redundant-member-init): lets it be left out.
  };

  bool open();
  void load_index(const Hdf5File& file);
  std::uint64_t signature_of(const Step& step, const Edge& edge) const;
  void enrol(Step& step, std::set<const Step*>& seen);
  void record_position(const Readers& readers, const ReadRounds& position);
  void save();

  Context& context_;
  Checkpoint* checkpoint_ = nullptr;
  std::set<const Inputs*> fingerprinted_;
  std::vector<Input> inputs_;
  std::uint64_t enrolled_ = 0;
  std::uint64_t earlier_parts_ = 0;  // Saved by earlier runs.
  std::uint64_t parts_ = 0;
  std::uint64_t parts_opened_ = 0;
  std::map<std::uint64_t, Journal> journals_;
  std::set<std::uint64_t> completed_now_;
  ReadRounds rounds_;
  bool is_saving_ = false;
  Clock::time_point saved_at_ = Clock::now();
  std::optional<Clock::time_point> signalled_at_;
};

}  // namespace rankfold
