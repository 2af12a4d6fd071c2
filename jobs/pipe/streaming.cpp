#include "rankfold/api/pipe.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "rankfold/base/units.h"
#include "rankfold/runtime/checkpoint/coordinator.h"
#include "rankfold/runtime/checkpoint/stop_signals.h"
#include "rankfold/runtime/subprocess.h"

namespace rankfold::detail {
namespace {

// As rfind('\n'), which goes byte by byte through a long line.
std::size_t last_line_end(std::string_view text) {
  const auto* const found = static_cast<const char*>(memrchr(text.data(), '\n', text.size()));
  return found == nullptr ? std::string_view::npos : static_cast<std::size_t>(found - text.data());
}

// A script gives --max-record to each read, and it then applies to the commands that follow.
std::uint64_t max_record_of(const Context& context) {
  std::uint64_t most = 0;
  for (const auto& [key, listed] : context.listings.all())
    most = std::max(most, listed.inputs->options().max_record);
  return most > 0 ? most : context.settings.read.max_record;
}

}  // namespace

struct LineCommand::State {
  State(Context& job_context, std::string job_role, std::string shell_command)
      : context(job_context), role(std::move(job_role)), command(std::move(shell_command)) {}

  std::size_t usual_buffer() const { return std::min(128 * kKiB, context.memory.limit() / 32); }

  void start(std::string_view input_file) {
    file = input_file;
    max_record = max_record_of(context);
    std::vector<std::string> variables;
    if (!file.empty()) variables.push_back("mapreduce_map_input_file=" + file);
    if (!group) group.emplace();
    process.emplace(*group, command, std::move(variables),
                    fmt::format("[rank {}, {}] ", context.world.rank(), role));
    output.resize(usual_buffer());
  }

  // Passes on some of `unsent`, and takes the whole lines that have come back.
  void exchange(std::string_view& unsent, const Take& take) {
    output.reserve(held + 1);
    const std::span<char> room = output.as<char>().subspan(held);
    const std::string_view fresh(room.data(), process->exchange(unsent, room));
    const std::size_t last = last_line_end(fresh);
    const std::size_t length = dropped + held + std::min(fresh.find('\n'), fresh.size());
    if (length > max_record) {
      fail("printed a line longer than " + format_bytes(max_record),
           "Fix the command, or raise --max-record.");
    }
    if (length > context.memory.longest_record()) {
      if (last != std::string_view::npos || process->is_over()) {
        throw Error(fmt::format("{}from the {} `{}`, a line {}", place(), role, command,
                                context.memory.record_refusal(length)));
      }
      dropped = length;
      held = 0;
    } else if (last == std::string_view::npos) {
      held += fresh.size();
    } else {
      take({output.data(), held + last + 1});
      held = fresh.size() - last - 1;
      std::memmove(output.data(), fresh.data() + last + 1, held);
    }
    if (process->is_over()) {
      if (const auto failure = process->failure())
        fail(*failure, failure->ends_with(" 127")
                           ? "That means not found: check that every host has the program."
                           : "A command must read all its input and exit with status 0.");
    }
    context.world.poll();
  }

  void send(const char* end, const Take& take) {
    for (std::string_view unsent(input.data(), end); !unsent.empty();) exchange(unsent, take);
  }

  std::string place() const { return file.empty() ? "" : (file == "-" ? "standard input" : file) + ": "; }

  [[noreturn]] void fail(const std::string& cause, const char* remedy) const {
    // The signal that asks the job to stop has probably ended the command too.
    const Checkpoint* const checkpoint = context.coordinator->checkpoint();
    if (checkpoint != nullptr && StopSignals::received()) checkpoint->stop();
    throw Error(fmt::format("{}the {} `{}` {} on rank {}. {}", place(), role, command, cause,
                            context.world.rank(), remedy));
  }

  Context& context;
  std::string role;
  std::string command;
  std::string file;
  Buffer input{context.memory};
  Buffer output{context.memory};
  std::size_t held = 0;  // The start of a line, at the front of `output`.
  std::uint64_t max_record = 0;
  std::size_t dropped =
      0;  // Of a line that is too long, and is read on only to name the budget that it needs.
  std::optional<ProcessGroup> group;
  std::optional<Subprocess> process;
};

LineCommand::LineCommand(Context& context, std::string role, std::string command)
    : state_(std::make_unique<State>(context, std::move(role), std::move(command))) {}

LineCommand::LineCommand(const LineCommand& other)
    : LineCommand(other.state_->context, other.state_->role, other.state_->command) {}

LineCommand::LineCommand(LineCommand&& other) noexcept = default;
LineCommand::~LineCommand() = default;

void LineCommand::make_room(const Text& line, const Take& take) {
  State& state = *state_;
  if (at_ == nullptr) {
    state.start(line.file);
  } else {
    state.send(at_, take);
  }
  state.input.resize(std::max(state.usual_buffer(), line.size() + 1));
  at_ = state.input.data();
  end_ = at_ + state.input.size();
}

void LineCommand::end_run(const Take& take) {
  State& state = *state_;
  state.send(at_, take);
  state.process->close_input();
  for (std::string_view nothing; !state.process->is_over();) state.exchange(nothing, take);
  if (state.held > 0) {
    // The buffer's padding has room for the LF that the last line lacks.
    state.output.data()[state.held] = '\n';
    take({state.output.data(), std::exchange(state.held, 0) + 1});
  }
  state.process.reset();
  // A long line has made them large.
  state.input.resize(state.usual_buffer());
  state.output.resize(state.usual_buffer());
  at_ = end_ = nullptr;
}

}  // namespace rankfold::detail
