#include "rankfold/runtime/subprocess.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "rankfold/base/bytes.h"
#include "rankfold/base/error.h"

namespace rankfold {
namespace {

constexpr int kPipeSize = 256 * kKiB;
constexpr std::size_t kLongestErrorLine = 4 * kKiB;
constexpr const char* kRaiseLimits = "Raise the limits on processes and open files.";

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("sh", "make a pipe", kRaiseLimits);
    from = File(ends[0], "pipe");
    to = File(ends[1], "pipe");
  }

  File from;
  File to;
};

File our_end(File end) {
  fcntl(end.descriptor(), F_SETFL, O_NONBLOCK);
  // Fewer context switches. Past the user's quota the pipe keeps its size.
  fcntl(end.descriptor(), F_SETPIPE_SZ, kPipeSize);
  return end;
}

// `streams` become its standard input, output and error. Group 0 is a new one.
//
// Slurm sends its warning, SIGUSR1, to every process of a job, but the commands must finish their splits for
// the job to save. So the shell starts with that signal blocked and then ignores it, as its children will.
pid_t start_shell(std::string command, std::vector<std::string> variables, std::array<int, 3> streams,
                  pid_t group) {
  command.insert(0, "trap '' USR1; ");
  std::vector<char*> environment;
  for (char* const* variable = environ; *variable != nullptr; ++variable) {
    if (!is_from_launcher(*variable)) environment.push_back(*variable);
  }
  for (std::string& variable : variables) environment.push_back(variable.data());
  environment.push_back(nullptr);
  std::string shell = "sh";
  std::string flag = "-c";
  const std::array<char*, 4> arguments{shell.data(), flag.data(), command.data(), nullptr};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 0; const int stream : streams)
    posix_spawn_file_actions_adddup2(&actions, stream, target++);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  sigemptyset(&signals);
  sigaddset(&signals, SIGUSR1);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  pid_t process = 0;
  const int error =
      posix_spawn(&process, "/bin/sh", &actions, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) throw_system_error("/bin/sh", "start", kRaiseLimits);
  return process;
}

void kill_and_reap(pid_t target, pid_t process) {
  kill(target, SIGKILL);
  while (waitpid(process, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::size_t transferred(ssize_t result) {
  if (result < 0 && errno != EAGAIN && errno != EINTR) throw_system_error("sh", "use a pipe", kRaiseLimits);
  return static_cast<std::size_t>(std::max<ssize_t>(result, 0));
}

// Closes the pipe at its end.
std::size_t read_some(File& pipe, std::span<char> bytes) {
  const ssize_t result = read(pipe.descriptor(), bytes.data(), bytes.size());
  if (result == 0) pipe = {};
  return transferred(result);
}

std::size_t bytes_in(const File& pipe) {
  int count = 0;
  if (pipe.is_open()) ioctl(pipe.descriptor(), FIONREAD, &count);
  return static_cast<std::size_t>(count);
}

}  // namespace

bool is_from_launcher(std::string_view variable) {
  return (variable.starts_with("OMPI_") && !variable.starts_with("OMPI_ALLOW_")) ||
         variable.starts_with("PMIX_") || variable.starts_with("PMI_") || variable.starts_with("MPI_LOCAL") ||
         variable.starts_with("PALS_") || variable.starts_with("SLURM_STEP_");
}

// The leader waits for the end of a pipe that only this rank holds open.
ProcessGroup::ProcessGroup() {
  Pipe pipe;
  const File nowhere("/dev/null", O_WRONLY);
  leader_ = start_shell("trap '' HUP INT TERM; read -r line; kill -s KILL 0", {},
                        {pipe.from.descriptor(), nowhere.descriptor(), nowhere.descriptor()}, 0);
  lifeline_ = std::move(pipe.to);
}

ProcessGroup::~ProcessGroup() { kill_and_reap(-leader_, leader_); }

Subprocess::Subprocess(const ProcessGroup& group, const std::string& command,
                       std::vector<std::string> variables, std::string error_prefix)
    : error_prefix_(std::move(error_prefix)) {
  Pipe input;
  Pipe output;
  Pipe errors;
  input_ = our_end(std::move(input.to));
  unread_ = std::move(input.from);
  output_ = our_end(std::move(output.from));
  errors_ = our_end(std::move(errors.from));
  process_ = start_shell(command, std::move(variables),
                         {unread_.descriptor(), output.to.descriptor(), errors.to.descriptor()}, group.id());
}

Subprocess::~Subprocess() {
  if (!status_) kill_and_reap(process_, process_);
}

std::size_t Subprocess::exchange(std::string_view& input, std::span<char> output) {
  std::array<pollfd, 3> pipes{{{input.empty() ? -1 : input_.descriptor(), POLLOUT, 0},
                               {output_.descriptor(), POLLIN, 0},
                               {errors_.descriptor(), POLLIN, 0}}};
  // Once the command has closed its pipes, it is about to exit, which no poll would notice.
  const timespec patience{0, output_.is_open() ? 1'000'000 : 20'000};
  ppoll(pipes.data(), pipes.size(), &patience, nullptr);
  if (pipes[0].revents != 0)
    input.remove_prefix(transferred(write(input_.descriptor(), input.data(), input.size())));
  const std::size_t size = pipes[1].revents != 0 ? read_some(output_, output) : 0;
  if (pipes[2].revents != 0) forward_errors();
  if (int status = 0; !status_ && pipes[0].revents == 0) {
    const pid_t ended = waitpid(process_, &status, WNOHANG);
    if (ended < 0) throw_system_error("sh", "wait for a command", "Do not ignore SIGCHLD.");
    if (ended > 0) status_ = status;
  }
  if (is_over()) {
    // A process that the command left behind may hold the pipe open, so its end is not awaited.
    for (std::size_t reads = divide_up(bytes_in(errors_), kLongestErrorLine); reads > 0; --reads)
      forward_errors();
    print_errors(error_text_.size());
  }
  return size;
}

void Subprocess::forward_errors() {
  std::array<char, kLongestErrorLine> bytes{};
  error_text_.append(bytes.data(), read_some(errors_, bytes));
  const std::size_t whole_lines = error_text_.rfind('\n') + 1;
  print_errors(error_text_.size() - whole_lines > kLongestErrorLine ? error_text_.size() : whole_lines);
}

// In one write of whole lines, so that those of different ranks do not mix.
void Subprocess::print_errors(std::size_t size) {
  std::string lines;
  for (std::string_view rest(error_text_.data(), size); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    lines.append(error_prefix_).append(line).push_back('\n');
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  static_cast<void>(std::fwrite(lines.data(), 1, lines.size(), stderr));
  error_text_.erase(0, size);
}

std::optional<std::string> Subprocess::failure() const {
  const int status = status_.value_or(0);
  if (WIFSIGNALED(status)) return fmt::format("was killed by signal {}", WTERMSIG(status));
  if (status != 0) return fmt::format("exited with status {}", WEXITSTATUS(status));
  if (input_.is_open() || bytes_in(unread_) > 0) return "ended before it had read all its input";
  return std::nullopt;
}

}  // namespace rankfold
