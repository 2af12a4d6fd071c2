// The rankfold program. Each file in jobs/ registers its commands.
#include <algorithm>
#include <array>
#include <string_view>

#include "rankfold/cli/command.h"

int main(int argc, char** argv) {
  // Any other command is one that a user has added to jobs/, and may change with each build.
  constexpr std::array<std::string_view, 18> kBuiltIn{
      "bloom",    "components", "count",  "dedup",  "distinct", "generate", "geowords", "join", "links",
      "pagerank", "pipe",       "sample", "select", "sketch",   "sort",     "style",    "top",  "wordcount"};
  std::vector<rankfold::Command> commands = rankfold::registered_commands();
  for (rankfold::Command& command : commands)
    command.is_built_in = std::ranges::count(kBuiltIn, command.name.substr(0, command.name.find(' '))) > 0;
  return rankfold::run_commands(argc, argv, "MapReduce for MPI clusters", std::move(commands));
}
