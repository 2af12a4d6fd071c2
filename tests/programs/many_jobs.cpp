// Runs many of rankfold's commands in one start of MPI, for tests in which a start is dear.
//
// Each line of the file that is named holds one command's words, with tabs between them. After the word "sh"
// comes a shell command instead, which the last rank runs. A line that fails does not stop the rest.
#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

#include "rankfold/cli/command.h"
#include "rankfold/cli/command_line.h"
#include "rankfold/cli/mpi_session.h"

namespace rankfold {
namespace {

void run_shell(const std::string& command) {
  World world(MPI_COMM_WORLD);
  world.run([&] {
    world.sync();
    // NOLINTNEXTLINE(cert-env33-c): the test wrote the command.
    if (world.rank() == world.size() - 1 && std::system(command.c_str()) != 0) throw Error("it failed.");
  });
}

void run_line(const std::string& line) {
  std::vector<std::string> words;
  std::istringstream stream(line);
  for (std::string word; std::getline(stream, word, '\t');) words.push_back(word);
  if (words.at(0) == "sh") return run_shell(words.at(1));
  const auto command = std::ranges::find(registered_commands(), words[0], &Command::name);
  if (command == registered_commands().end()) throw UsageError("there is no such command.");
  std::function<void(Job&)> job;
  CommandLine parsed = parse_command_line(command->name, "", "",
                                          [&](Arguments& arguments) { job = command->declare(arguments); },
                                          {words.begin() + 1, words.end()});
  parsed.settings.name = command->name;
  run_job(MPI_COMM_WORLD, parsed.settings, job);
}

}  // namespace
}  // namespace rankfold

int main(int argc, char** argv) {
  std::ifstream file(argc == 2 ? argv[1] : "");
  if (!file) {
    std::cerr << "usage: many_jobs FILE\n";
    return 2;
  }
  const rankfold::MpiSession session;
  int status = 0;
  for (std::string line; std::getline(file, line);) {
    try {
      rankfold::run_line(line);
    } catch (const rankfold::Error& error) {
      if (session.is_root()) std::cerr << "FAILED " << line << ": " << error.what() << '\n';
      status = 1;
    }
  }
  return status;
}
