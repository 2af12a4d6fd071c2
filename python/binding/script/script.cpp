#include "binding/script/script.h"

#include "binding/parts.h"
#include "rankfold/cli/mpi_session.h"
#include "rankfold/dataset/open_job.h"

namespace rankfold::python {
namespace {

std::optional<MpiSession> session;
std::optional<OpenJob> open_job;
std::vector<std::weak_ptr<CacheSlot>> slots;

void end_job() {
  for (const auto& weak : std::exchange(slots, {})) {
    if (const auto slot = weak.lock()) slot->data.reset();
  }
  open_job.reset();
}

}  // namespace

void run_action(const Description& /*action*/, const std::function<void(Job&)>& body) {
  if (!session) session.emplace();
  if (!open_job) open_job.emplace(MPI_COMM_WORLD, Settings());
  try {
    open_job->run(body);
  } catch (...) {
    end_job();
    throw;
  }
}

std::shared_ptr<const void> cached_data(Job& job, std::weak_ptr<CacheSlot>& slot,
                                        const std::function<std::shared_ptr<const void>()>& make) {
  const auto held = slot.lock();
  if (!job.context().world.any(!held || !held->data)) return held->data;
  if (!held) return make();
  slots.push_back(held);
  return held->data = make();
}

void blame_record(const py::error_already_set& error) { throw error; }

Description describe_cache(const Description& input) { return {input.call + ".cache()"}; }

void bind_script(py::module_& module) {
  py::register_exception<Error>(module, "Error");
  py::module_::import("atexit").attr("register")(py::cpp_function([] {
    end_job();
    session.reset();
  }));
}

}  // namespace rankfold::python
