// Keeps two jobs from using one checkpoint, on file systems that cannot lock.
//
// The lock is a file that names its holder's process. On the holder's machine that shows at once whether it
// still runs. From other machines, a holder that has stopped touching the file counts as dead. That silence
// is timed on the watcher's own clock: the file's times may come from any host, so they are only watched for
// change.
#pragma once

#include <chrono>
#include <string>

#include "rankfold/base/file.h"

namespace rankfold {

class CheckpointLock {
 public:
  // Takes over from a dead holder, and throws if there is a live one. A holder on another machine is dead
  // after `silence`.
  explicit CheckpointLock(const std::string& checkpoint,
                          std::chrono::milliseconds silence = std::chrono::minutes(1));
  CheckpointLock(const CheckpointLock&) = delete;
  CheckpointLock& operator=(const CheckpointLock&) = delete;
  ~CheckpointLock();

  // To be called every few seconds, or more often.
  void keep_alive();
  // Another job may have taken this one for dead.
  bool is_held() const;
  void check_still_held() const;

 private:
  void wait_for_holder_to_die(std::chrono::milliseconds silence) const;

  std::string checkpoint_;
  std::string path_;
  std::string holder_;
  File file_;
  std::chrono::steady_clock::time_point next_touch_;
};

}  // namespace rankfold
