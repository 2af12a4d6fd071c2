#include "rankfold/runtime/checkpoint/checkpoint_lock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <optional>
#include <sstream>
#include <thread>

#include "rankfold/base/error.h"
#include "rankfold/comm/traffic.h"

namespace rankfold {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kTouchEvery = 1s;
// Ranks outlive a killed mpirun by a moment.
constexpr auto kTimeToDie = 3s;

// Empty if the file cannot be read.
std::string first_line(const std::string& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

// Process numbers mean something only within one boot and one container.
std::string process_space() {
  struct stat space{};
  stat("/proc/self/ns/pid", &space);
  return fmt::format("{}/{}", first_line("/proc/sys/kernel/random/boot_id"), space.st_ino);
}

// Tells a process from later ones with its number. Empty if it has ended.
std::string start_time(const std::string& pid) {
  constexpr int kFieldsAfterState = 19;
  const std::string status = first_line("/proc/" + pid + "/stat");
  std::istringstream fields(status.substr(status.rfind(')') + 1));
  std::string field;
  if (!(fields >> field) || field == "Z") return "";
  for (int i = 0; i < kFieldsAfterState; ++i) fields >> field;
  return field;
}

std::string describe_this_process() {
  const std::string pid = std::to_string(getpid());
  return fmt::format("{} {} {} {} {}", host_name(), pid, getuid(), start_time(pid), process_space());
}

// Opens the file first, which makes NFS fetch its times. Nothing if it is gone.
std::optional<std::time_t> touched_at(const std::string& path) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  struct stat status{};
  return file.is_open() && fstat(file.descriptor(), &status) == 0 ? std::optional(status.st_mtime)
                                                                  : std::nullopt;
}

}  // namespace

CheckpointLock::CheckpointLock(const std::string& checkpoint, std::chrono::milliseconds silence)
    : checkpoint_(checkpoint), path_(checkpoint + ".lock"), holder_(describe_this_process()) {
  const auto create = [&] {
    return File(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), path_);
  };
  file_ = create();
  if (!file_.is_open() && errno == EEXIST) {
    wait_for_holder_to_die(silence);
    unlink(path_.c_str());
    file_ = create();
  }
  if (!file_.is_open())
    throw_system_error(path_, "create it", "Put --checkpoint in a folder that can be written.");
  try {
    file_.write(holder_ + "\n");
    file_.sync();
  } catch (const Error&) {
    unlink(path_.c_str());
    throw;
  }
}

CheckpointLock::~CheckpointLock() {
  if (is_held()) unlink(path_.c_str());
}

void CheckpointLock::wait_for_holder_to_die(std::chrono::milliseconds silence) const {
  const Clock::time_point start = Clock::now();
  const std::optional<std::time_t> first_touch = touched_at(path_);
  for (;; std::this_thread::sleep_for(20ms)) {
    std::string host;
    std::string pid;
    uid_t user = 0;
    std::string started;
    std::string space;
    std::istringstream(first_line(path_)) >> host >> pid >> user >> started >> space;
    const std::optional<std::time_t> touch = touched_at(path_);
    const Clock::duration waited = Clock::now() - start;
    bool alive = false;
    if (!touch || (space.empty() && waited > kTimeToDie)) return;
    // Other users' processes may be hidden.
    if (space == process_space() && user == getuid()) {
      if (start_time(pid) != started) return;
      alive = true;
    } else if (!space.empty()) {
      alive = touch != first_touch;
      if (!alive && waited > silence) return;
    }
    if (alive && waited > kTimeToDie) {
      throw Error(
          fmt::format("{}: in use by process {} on {}. Wait for that job, or choose another --checkpoint.",
                      checkpoint_, pid, host));
    }
  }
}

void CheckpointLock::keep_alive() {
  if (Clock::now() < next_touch_) return;
  next_touch_ = Clock::now() + kTouchEvery;
  futimens(file_.descriptor(), nullptr);
}

bool CheckpointLock::is_held() const { return first_line(path_) == holder_; }

void CheckpointLock::check_still_held() const {
  if (!is_held()) {
    throw Error(fmt::format(
        "{}: another job has taken it over, or {} was removed. Give each job its own --checkpoint.",
        checkpoint_, path_));
  }
}

}  // namespace rankfold
