// A job's checkpoint: how its files are replaced without a moment of risk, and which files may be resumed
// from. The Coordinator says when they are saved.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/runtime/checkpoint/checkpoint_file.h"
#include "rankfold/runtime/checkpoint/checkpoint_lock.h"
#include "rankfold/runtime/checkpoint/checkpoint_options.h"
#include "rankfold/runtime/checkpoint/fingerprint.h"

namespace rankfold {

// A checkpoint is its main file, FILE.h5, and any parts that are saved less often, FILE.PART.h5. All
// functions are collective unless they are const or static, but for keep_alive().
class Checkpoint {
 public:
  static constexpr std::uint64_t kFormatVersion = 2;  // docs/checkpoints.md says what version 1 lacks.
  static constexpr std::string_view kMain{};

  enum class Saved : std::uint8_t { kOnce, kAgainAndAgain };

  // Takes the lock. If the main file is gone, removes the parts that another job has left under its name.
  // code.h says what `code` is.
  Checkpoint(World& world, PagePool& pool, CheckpointOptions options, JobIdentity identity, std::string code);
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;
  ~Checkpoint() = default;

  // The error that says why the file at `path` cannot be resumed from.
  static Error refusal(const std::string& path, const std::string& cause);
  static std::uint64_t version_of(const Hdf5File& file) {
    return file.attribute<std::uint64_t>("format_version");
  }

  // Whether a checkpoint whose main file is `main` may write `path` besides.
  static bool uses_name(const std::string& main, const std::string& path);

  // Whether results of a user's code are in `file`, with nothing to tell whether it is still the same code.
  bool has_unknown_code(const Hdf5File& file) const { return !code_.empty() && version_of(file) == 1; }
  std::string path_of(std::string_view part) const;

  // Nothing if the file is not there. Throws, and leaves it as it is, if it is damaged or another job's. A
  // part must be opened before it is saved. Clears what a dead run left of a save of it.
  std::optional<Hdf5File> open(std::string_view part, Saved saved = Saved::kAgainAndAgain);
  // Writes beside the file, syncs, and renames.
  void save(std::string_view part, const std::function<void(CheckpointWriter&)>& fill);

  // Ends the job with ExitCode::kStopped.
  [[noreturn]] void stop() const;

  // To be called every few seconds, or more often.
  void keep_alive() {
    if (lock_) lock_->keep_alive();
  }

  // Once the job's result is safe: removes the files, unless they are to be kept.
  void finish();
  // The files that finish() would remove on this rank.
  std::vector<std::string> files_to_remove() const;

 private:
  std::optional<std::string> find_mismatch(const Hdf5File& file);
  void remove_old_parts();
  void check(const Hdf5File& file, const std::string& path);

  World& world_;
  PagePool& pool_;
  CheckpointOptions options_;
  std::string job_;
  std::string job_options_;  // One a line.
  std::string code_;
  InputFingerprint input_;
  std::optional<CheckpointLock> lock_;  // On the root.
  std::vector<std::string> paths_;
};

}  // namespace rankfold
