#include "rankfold/cli/mpi_session.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <boost/mpi/environment.hpp>
#include <cstdlib>
#include <string_view>

#include "rankfold/base/error.h"
#include "rankfold/base/file.h"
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

}  // namespace

bool is_launched() { return has_process_manager() || !environment("SLURM_STEP_ID").empty(); }

MpiSession::Folder::~Folder() {
  if (!path.empty()) rmdir(path.c_str());
}

// Open MPI spends most of its start looking for networks and daemons, of which one machine needs none.
MpiSession::MpiSession() {
  if (!has_process_manager()) {
    // Under srun, Open MPI would look for a process manager, and abort without one.
    if (is_launched()) suggest("OMPI_MCA_ess", "singleton");
    suggest("OMPI_MCA_ess_singleton_isolated", "1");
    suggest("OMPI_MCA_pml", "ob1");
    suggest("OMPI_MCA_btl", "self");
    // Isolated processes all choose the same session folder, and remove it under one another.
    std::string folder = choose_scratch("") + "/rankfold-mpi-XXXXXX";
    if (mkdtemp(folder.data()) != nullptr) {
      session_folder_.path = folder;
      suggest("OMPI_MCA_orte_tmpdir_base", folder.c_str());
    }
  } else if (const std::string_view size = environment("OMPI_COMM_WORLD_SIZE");
             !size.empty() && size == environment("OMPI_COMM_WORLD_LOCAL_SIZE")) {
    suggest("OMPI_MCA_pml", "ob1");
  }
  environment_ = std::make_unique<boost::mpi::environment>(false);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  // srun gives standard input to every task, and stalls if one does not read it.
  if (!is_root()) dup2(File("/dev/null", O_RDONLY).descriptor(), STDIN_FILENO);
}

MpiSession::~MpiSession() = default;

void MpiSession::check_connected() const {
  const std::string_view tasks = environment("SLURM_STEP_NUM_TASKS");
  // Under mpirun, the step's tasks are its daemons.
  if (size_ > 1 || tasks.empty() || tasks == "1" || !environment("OMPI_COMM_WORLD_SIZE").empty()) return;
  throw Error(
      fmt::format("srun launched {} tasks, but MPI sees 1, so each would do the whole job. Use `srun "
                  "--mpi=pmix`, or mpirun.",
                  tasks));
}

}  // namespace rankfold
