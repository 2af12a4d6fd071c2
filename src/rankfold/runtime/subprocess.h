// Shell commands as children of a rank, talked to through pipes that never block.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/base/file.h"

namespace rankfold {

// With these variables, a child that is itself an MPI program would take itself for one of our ranks.
bool is_from_launcher(std::string_view variable);

// Whatever runs in the group is killed when this object goes, or when the rank dies, even by SIGKILL.
class ProcessGroup {
 public:
  ProcessGroup();
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  ~ProcessGroup();

  pid_t id() const { return leader_; }

 private:
  File lifeline_;
  pid_t leader_;
};

class Subprocess {
 public:
  // Runs `sh -c command`, with `variables` (NAME=VALUE) added to the environment. Each line of its standard
  // error goes to ours, after `error_prefix`.
  Subprocess(const ProcessGroup& group, const std::string& command, std::vector<std::string> variables,
             std::string error_prefix);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  // Waits a millisecond at most, takes what it can write off the front of `input`, and returns how many
  // bytes it has read into `output`.
  std::size_t exchange(std::string_view& input, std::span<char> output);
  void close_input() { input_ = {}; }

  // Whether the command has ended, and all its output has been read unless it failed.
  bool is_over() const { return status_ && (*status_ != 0 || !output_.is_open()); }
  // Once it is over: what went wrong, as "exited with status 3", or nothing.
  std::optional<std::string> failure() const;

 private:
  void forward_errors();
  void print_errors(std::size_t size);

  File input_;
  // The command's end of that pipe. While we hold it, writes raise no SIGPIPE and unread bytes can be
  // counted.
  File unread_;
  File output_;
  File errors_;
  std::string error_prefix_;
  std::string error_text_;
  pid_t process_ = 0;
  std::optional<int> status_;
};

}  // namespace rankfold
