#include "rankfold/cli/mpi_session.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <boost/mpi/environment.hpp>
#include <cstdlib>
#include <string_view>

#include "rankfold/base/error.h"
#include "rankfold/runtime/resources.h"

namespace rankfold {
namespace {

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

// The user's own settings stand.
void suggest(const char* name, const char* value) { setenv(name, value, 0); }

bool has_process_manager() {
  return !environment("OMPI_COMM_WORLD_SIZE").empty() || !environment("PMIX_RANK").empty() ||
         !environment("PMI_RANK").empty();
}

bool is_later_task_of_srun() {
  const std::string_view task = environment("SLURM_PROCID");
  return !environment("SLURM_STEP_ID").empty() && environment("OMPI_COMM_WORLD_SIZE").empty() &&
         !task.empty() && task != "0";
}

// srun gives standard input to every task, and stalls if one closes it or does not read it. So a child
// reads it to its end. Forking is safe only before MPI starts.
void discard_standard_input() {
  if (fork() != 0) return;
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  std::array<char, 16384> ignored{};
  while (read(STDIN_FILENO, ignored.data(), ignored.size()) > 0) {
  }
  _exit(0);
}

}  // namespace

bool is_launched() { return has_process_manager() || !environment("SLURM_STEP_ID").empty(); }

MpiSession::Folder::~Folder() {
  if (!path.empty()) rmdir(path.c_str());
}

// Open MPI spends most of its start looking for networks and daemons, of which one machine needs none.
MpiSession::MpiSession() {
  if (is_later_task_of_srun()) discard_standard_input();
  if (!has_process_manager()) {
    // Knowing of srun, Open MPI would look for a process manager, and abort without one.
    unsetenv("SLURM_STEP_ID");
    suggest("OMPI_MCA_ess_singleton_isolated", "1");
    suggest("OMPI_MCA_pml", "ob1");
    suggest("OMPI_MCA_btl", "self");
    // Isolated processes all choose the same session folder, and remove it under one another.
    std::string folder = temporary_folder() + "/rankfold-mpi-XXXXXX";
    if (mkdtemp(folder.data()) != nullptr) {
      session_folder_.path = folder;
      suggest("OMPI_MCA_orte_tmpdir_base", folder.c_str());
    }
  } else if (const std::string_view size = environment("OMPI_COMM_WORLD_SIZE");
             !size.empty() && size == environment("OMPI_COMM_WORLD_LOCAL_SIZE")) {
    suggest("OMPI_MCA_pml", "ob1");
  }
  // All our windows are shared memory. Where UCX finds no device, Open MPI 5 prints errors for trying it.
  suggest("OMPI_MCA_osc", "^ucx");
  environment_ = std::make_unique<boost::mpi::environment>(false);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
}

MpiSession::~MpiSession() = default;

void MpiSession::check_connected() const {
  const std::string_view tasks = environment("SLURM_STEP_NUM_TASKS");
  // Under mpirun, the step's tasks are its daemons.
  if (size_ > 1 || tasks.empty() || tasks == "1" || !environment("OMPI_COMM_WORLD_SIZE").empty()) return;
  // In the shell of `srun --pty`, only the first task has a terminal, and the job is started by hand.
  if (!environment("SLURM_PTY_PORT").empty() && environment("SLURM_PROCID") == "0" &&
      environment("SLURM_TASK_PID") != std::to_string(getpid()))
    return;
  throw Error(
      fmt::format("srun launched {} tasks, but MPI sees 1, so each would do the whole job. Use `srun "
                  "--mpi=pmix`, or mpirun.",
                  tasks));
}

}  // namespace rankfold
