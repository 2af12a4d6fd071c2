// The rankfold program. Each file in jobs/ registers its commands.
#include "rankfold/cli/command.h"

int main(int argc, char** argv) {
  return rankfold::run_commands(argc, argv, "MapReduce for MPI clusters", rankfold::registered_commands());
}
