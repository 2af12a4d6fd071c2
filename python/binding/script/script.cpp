#include "binding/script/script.h"

#include "binding/parts.h"
#include "rankfold/cli/mpi_session.h"
#include "rankfold/dataset/job.h"

namespace rankfold::python {

void run_action(const Description& /*action*/, const std::function<void(Job&)>& body) {
  static const MpiSession session;
  run_job(MPI_COMM_WORLD, {}, body);
}

void bind_script(py::module_& module) { py::register_exception<Error>(module, "Error"); }

}  // namespace rankfold::python
