#include "rankfold/cli/mpi_session.h"

#include <fmt/core.h>
#include <mpi.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <boost/mpi/environment.hpp>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <string_view>

#include "rankfold/base/error.h"
#include "rankfold/cli/site_settings.h"
#include "rankfold/runtime/resources.h"

namespace rankfold {
namespace {

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

#ifdef OPEN_MPI
constexpr bool kIsOpenMpi = true;
#else
constexpr bool kIsOpenMpi = false;
#endif

// Leaves what is already in the environment.
void suggest(const std::string& name, const char* value) { setenv(("OMPI_MCA_" + name).c_str(), value, 0); }

// The number of ranks that the mpirun of Open MPI or of MPICH has started, or else empty.
std::string_view ranks_of_mpirun() {
  return environment(environment("MPI_LOCALNRANKS").empty() ? "OMPI_COMM_WORLD_SIZE" : "PMI_SIZE");
}

bool is_later_task_of_srun() {
  const std::string_view task = environment("SLURM_PROCID");
  return !environment("SLURM_STEP_ID").empty() && ranks_of_mpirun().empty() && !task.empty() && task != "0";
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

std::set<int> open_sockets() {
  std::set<int> sockets;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    if (entry.is_socket(ignored)) sockets.insert(std::stoi(entry.path().filename()));
  }
  return sockets;
}

// PMIx talks to the launcher over TCP, and ends with several small messages in a row. Linux would hold the
// last of them back for 40 ms, which is a quarter of a short job.
void send_without_delay(int socket) {
  const int yes = 1;
  setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof(yes));
}

}  // namespace

bool has_process_manager() {
  return !ranks_of_mpirun().empty() || !environment("PMIX_RANK").empty() ||
         !environment("PMI_RANK").empty() || !environment("PALS_RANKID").empty();
}

bool is_launched() { return has_process_manager() || !environment("SLURM_STEP_ID").empty(); }

MpiSession::Folder::~Folder() {
  if (!path.empty()) rmdir(path.c_str());
}

// Open MPI spends most of its start looking for networks and daemons, of which one machine needs none. Only
// choices that the site has left to Open MPI are made here.
void MpiSession::shorten_open_mpi_start() {
  const std::optional<SiteSettings> site = SiteSettings::read();
  const bool is_alone = !has_process_manager();
  if (is_alone && (!site || site->value("ess_singleton_isolated").empty())) {
    // Without this, it would fail where ssh is missing.
    suggest("ess_singleton_isolated", "1");
    // Isolated processes all choose the same session folder, and remove it under one another.
    const std::string base =
        site ? site->value("orte_tmpdir_base") : std::string(environment("OMPI_MCA_orte_tmpdir_base"));
    std::string folder = (base.empty() ? temporary_folder() : base) + "/rankfold-mpi-XXXXXX";
    if (mkdtemp(folder.data()) != nullptr) {
      session_folder_.path = folder;
      setenv("OMPI_MCA_orte_tmpdir_base", folder.c_str(), 1);
    }
  }
  if (!site) return;
  const bool is_one_host = is_alone || (!ranks_of_mpirun().empty() &&
                                        ranks_of_mpirun() == environment("OMPI_COMM_WORLD_LOCAL_SIZE"));
  // Shared memory is called vader in Open MPI 4, and sm in 5.
  if (is_one_host && site->leaves_open("pml", {"ob1"}) && site->leaves_open("mtl", {}) &&
      site->leaves_open("btl", {"self", "vader", "sm"})) {
    suggest("pml", "ob1");
    if (is_alone) suggest("btl", "self");
  }
  // All our windows are shared memory. Where UCX finds no device, Open MPI 5 prints errors for trying it.
  if (site->value("osc").empty()) suggest("osc", "^ucx");
}

MpiSession::MpiSession() {
  if (is_later_task_of_srun()) discard_standard_input();
  // Knowing of srun, Open MPI would look for a process manager, and abort without one.
  if (!has_process_manager()) unsetenv("SLURM_STEP_ID");
  if (kIsOpenMpi) shorten_open_mpi_start();
  const std::set<int> not_of_mpi = open_sockets();
  environment_ = std::make_unique<boost::mpi::environment>(false);
  for (const int socket : open_sockets()) {
    if (!not_of_mpi.contains(socket)) send_without_delay(socket);
  }
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
}

MpiSession::~MpiSession() = default;

void MpiSession::check_connected() const {
  if (size_ > 1 || ranks_of_mpirun() == "1") return;
  if (!ranks_of_mpirun().empty()) {
    throw Error(
        fmt::format("mpirun launched {} ranks, but MPI sees 1, so each would do the whole job. Use the "
                    "mpirun of the MPI that this program was built with.",
                    ranks_of_mpirun()));
  }
  const std::string_view tasks = environment("SLURM_STEP_NUM_TASKS");
  if (tasks.empty() || tasks == "1") return;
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
