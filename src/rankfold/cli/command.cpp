#include "rankfold/cli/command.h"

#include <fmt/core.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <optional>

#include "rankfold/cli/command_line.h"
#include "rankfold/cli/completion.h"
#include "rankfold/cli/mpi_session.h"
#include "rankfold/io/output/hidden_path.h"
#include "rankfold/runtime/checkpoint/stop_signals.h"

namespace rankfold {
namespace {

using Words = std::vector<std::string>;

// What the command line asks for: a text to print, or a job to run.
struct Request {
  std::string text;
  Settings settings;
  std::function<void(Job&)> job;
};

void remove_files_and_die(int signal) {
  HiddenPath::remove_all();
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

// mpirun turns Ctrl-C, and the loss of a rank, into SIGTERM. A closed pipe, as after `| head`, is no news.
void say_so_and_die(int signal) {
  if (signal != SIGPIPE) {
    const std::string_view cause =
        signal == SIGINT ? ": interrupted."
                         : ": stopped by a signal: Ctrl-C, a time limit, or the loss of a rank.";
    const auto piece = [](std::string_view text) {
      return iovec{const_cast<char*>(text.data()), text.size()};
    };
    const std::array line{piece("\n"), piece(program_invocation_short_name), piece(cause),
                          piece(" No unfinished file is left.\n")};
    [[maybe_unused]] const ssize_t ignored = writev(STDERR_FILENO, line.data(), line.size());
  }
  remove_files_and_die(signal);
}

void handle_signals(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    if (std::signal(signal, handler) == SIG_IGN) static_cast<void>(std::signal(signal, SIG_IGN));
  }
}

std::string program_name(const char* path) { return std::filesystem::path(path).filename(); }

// Under a launcher even --help starts MPI, so that one rank speaks, and no rank is killed before it has.
int execute(const std::string& program, const std::function<Request()>& read_request) {
  const EarlyWarning warning;
  // Past `ulimit -f`, a write then fails as it does on a full disk.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  std::optional<MpiSession> session;
  try {
    if (is_launched()) session.emplace();
    const Request request = read_request();
    if (request.settings.checkpoint.path.empty()) warning.release();
    if (!request.text.empty()) {
      if (!session || session->is_root()) fmt::print("{}", request.text);
      return 0;
    }
    if (!session) session.emplace();
    session->check_connected();
    handle_signals(session->is_root() ? say_so_and_die : remove_files_and_die);
    run_job(MPI_COMM_WORLD, request.settings, request.job);
    return 0;
  } catch (const Error& error) {
    // mpirun signals the other ranks when the first has exited, which is no second failure.
    handle_signals(remove_files_and_die);
    if (!session || session->is_root()) fmt::print(stderr, "{}: {}\n", program, error.what());
    return static_cast<int>(error.code());
  }
}

Request request_for(const std::string& program, const Command& command, Words words) {
  Request request;
  CommandLine parsed = parse_command_line(
      command.name.empty() ? program : program + " " + command.name, command.summary, command.example,
      [&](Arguments& arguments) { request.job = command.declare(arguments); }, std::move(words));
  request.text = std::move(parsed.help);
  request.settings = std::move(parsed.settings);
  request.settings.name = command.name.empty() ? program : command.name;
  request.settings.is_built_in = command.is_built_in;
  return request;
}

std::string overview(const std::string& program, const std::string& summary,
                     const std::vector<Command>& commands) {
  std::string text =
      fmt::format("{}\nUsage: [mpirun -np N] {} COMMAND [OPTIONS]\n\nCommands:\n", summary, program);
  for (const Command& command : commands) text += fmt::format("  {:<20}{}\n", command.name, command.summary);
  return text + fmt::format("\n`{} COMMAND --help` lists a command's options, with an example.\n", program);
}

Request choose_command(const std::string& program, const std::string& summary, std::vector<Command> commands,
                       const Words& words) {
  if (words.empty()) throw UsageError(fmt::format("no command is named. `{} --help` lists them.", program));
  if (words[0] == "--version") return {fmt::format("{} {}\n", program, RANKFOLD_VERSION), {}, {}};
  const auto asks_for_help = [](const std::string& word) {
    return word == "--help" || word == "-h" || word == "help";
  };
  if (asks_for_help(words[0])) return {overview(program, summary, commands), {}, {}};
  const std::string two_words = words.size() > 1 ? words[0] + " " + words[1] : "";
  for (const Command& command : commands) {
    if (command.name != words[0] && command.name != two_words) continue;
    return request_for(program, command,
                       Words(words.begin() + (command.name == two_words ? 2 : 1), words.end()));
  }
  std::erase_if(commands, [&](const Command& command) { return !command.name.starts_with(words[0] + " "); });
  if (commands.empty())
    throw UsageError(fmt::format("there is no command {}. `{} --help` lists them.", words[0], program));
  if (asks_for_help(words.back())) return {overview(program, summary, commands), {}, {}};
  std::string family;
  for (const Command& command : commands) family += (family.empty() ? "" : ", ") + command.name;
  throw UsageError(fmt::format("{} needs a second word. Use one of: {}.", words[0], family));
}

}  // namespace

std::vector<Command>& registered_commands() {
  static std::vector<Command> commands;
  return commands;
}

int run_commands(int argc, char** argv, const std::string& summary, std::vector<Command> commands) {
  const std::string program = program_name(argv[0]);
  std::ranges::sort(commands, {}, &Command::name);
  if (answer_completion(commands, Words(argv + 1, argv + argc))) return 0;
  return execute(program,
                 [&] { return choose_command(program, summary, commands, Words(argv + 1, argv + argc)); });
}

int run(int argc, char** argv, const Command& command) {
  const std::string program = program_name(argv[0]);
  if (answer_completion({{"", "", "", command.declare}}, Words(argv + 1, argv + argc))) return 0;
  return execute(program, [&] { return request_for(program, command, Words(argv + 1, argv + argc)); });
}

int run(int argc, char** argv, const std::function<void(Job&)>& job) {
  return run(argc, argv, Command{"", "", "", [&](Arguments& arguments) {
                                   arguments.inputs();
                                   return job;
                                 }});
}

}  // namespace rankfold
