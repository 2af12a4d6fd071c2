#include "binding/script/configure.h"

#include <array>
#include <filesystem>

#include "binding/keywords/options.h"
#include "binding/script/exceptions.h"
#include "binding/script/process.h"
#include "binding/script/session.h"

namespace rankfold::python {
namespace {

MPI_Comm communicator_of(const py::object& comm) {
  if (comm.is_none()) return MPI_COMM_WORLD;
  if (!py::isinstance(comm, py::module_::import("mpi4py.MPI").attr("Intracomm")))
    throw py::type_error("configure(): comm must be an intracommunicator of mpi4py.");
  if (!has_mpi_started())
    throw UsageError("mpi4py uses another MPI library than rankfold. Build both with the same one.");
  if (!py::bool_(comm))
    throw py::value_error("configure(): comm is COMM_NULL. Call it only on the communicator's ranks.");
  return MPI_Comm_f2c(comm.attr("py2f")().cast<MPI_Fint>());
}

void configure(const py::kwargs& keywords) {
  Session& session = Session::get();
  session.check_usable();
  const py::dict options = keywords.attr("copy")();
  std::optional<MPI_Comm> communicator;
  if (options.contains("comm")) communicator = communicator_of(options.attr("pop")("comm"));

  // None and False set nothing, so a named option starts from its default.
  Settings settings = session.settings();
  if (options.contains("memory")) settings.memory = 0;
  if (options.contains("checkpoint")) settings.checkpoint = {};
  if (options.contains("quiet")) settings.quiet = false;
  const std::array paths{std::pair{"scratch", &settings.scratch}, std::pair{"report", &settings.report},
                         std::pair{"plan", &settings.plan},
                         std::pair{"checkpoint", &settings.checkpoint.path}};
  for (const auto& [name, path] : paths) {
    if (options.contains(name)) path->clear();
  }
  set_options("configure", [&](Arguments& add) { declare_run_options(add, settings); }, options);
  check_run_options(settings);
  // The script may change its folder before these are used.
  for (const auto& [name, path] : paths) {
    if (!path->empty()) *path = std::filesystem::absolute(*path);
  }
  try {
    session.configure(std::move(settings), communicator);
  } catch (const Session::PeerExited& peer) {
    raise_exit(peer.status);
  }
}

}  // namespace

void bind_configure(py::module_& module) {
  module.def(
      "configure", &configure,
      "Sets memory, scratch, checkpoint, checkpoint_every, keep_checkpoint, report, plan and quiet for "
      "later actions, as the commands' options of these names do. comm is an mpi4py communicator, whose "
      "ranks run them. None restores a default, and what is not named stays as it is.");
}

}  // namespace rankfold::python
