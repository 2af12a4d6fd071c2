// Turns jobs into programs: one call in main() gives a job the shared options, MPI, progress and messages.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/cli/arguments.h"
#include "rankfold/dataset/job.h"

namespace rankfold {

struct TableFunction;

struct Command {
  std::string name;  // One word, or two for a family such as "sketch show".
  std::string summary;
  std::string example;  // Arguments, shown in --help.
  // Declares the options, and returns the job that uses them.
  std::function<std::function<void(Job&)>(Arguments&)> declare;
  bool is_built_in = false;  // See Settings.
  // Null unless the command is made of a function that gives a table. cli/table_command.h describes it.
  const TableFunction* function = nullptr;
};

// T has `void declare(Arguments&)` and `void run(Job&)`.
template <class T>
Command make_command(std::string name, std::string summary, std::string example) {
  Command command{std::move(name), std::move(summary), std::move(example), [](Arguments& arguments) {
                    auto instance = std::make_shared<T>();
                    instance->declare(arguments);
                    return [instance](Job& job) { instance->run(job); };
                  }};
  if constexpr (requires { T::kTableFunction; }) command.function = &T::kTableFunction;
  return command;
}

// The commands of a program that has several.
std::vector<Command>& registered_commands();

// At namespace scope, adds a command to registered_commands().
template <class T>
struct Registered {
  Registered(const char* name, const char* summary, const char* example) noexcept {
    registered_commands().push_back(make_command<T>(name, summary, example));
  }
};

// Each of these is the whole of a main(), and returns its exit code.
// The first argument names one of `commands`.
int run_commands(int argc, char** argv, const std::string& summary, std::vector<Command> commands);
int run(int argc, char** argv, const Command& command);
// A job that takes INPUT... and no options of its own.
int run(int argc, char** argv, const std::function<void(Job&)>& job);

template <class T>
int run(int argc, char** argv, std::string summary = "") {
  return run(argc, argv, make_command<T>("", std::move(summary), ""));
}

}  // namespace rankfold
