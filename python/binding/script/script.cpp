#include "binding/script/script.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "binding/keywords/keywords.h"
#include "binding/parts.h"
#include "binding/script/configure.h"
#include "binding/script/digests.h"
#include "binding/script/exceptions.h"
#include "binding/script/process.h"
#include "binding/script/session.h"
#include "binding/script/side_files.h"
#include "binding/script/signals.h"
#include "rankfold/base/hash.h"

namespace rankfold::python {
namespace {

// What lasts for one action.
struct Running {
  KeptExceptions exceptions;
  std::vector<std::shared_ptr<CacheSlot>> remade{};  // Caches that only later ones still need.
};

struct ScriptState {
  Running* running = nullptr;
  std::vector<std::weak_ptr<CacheSlot>> caches;
  bool is_witness = false;  // Whether the last action's exception was raised on this rank.
  bool has_name = false;
};

// Like the Session, it is used after static objects have been destroyed.
ScriptState& script_state() {
  static ScriptState& state = *new ScriptState;
  return state;
}

py::module_ sys_module() { return py::module_::import("sys"); }

bool is_at_prompt() {
  const py::module_ sys = sys_module();
  return py::hasattr(sys, "ps1") || py::bool_(sys.attr("flags").attr("inspect"));
}

// So that what the script has printed comes before what the engine prints.
void flush_streams() {
  for (const char* const name : {"stdout", "stderr"}) {
    PyObject* const stream = PySys_GetObject(name);
    if (stream == nullptr) continue;
    const auto result = py::reinterpret_steal<py::object>(PyObject_CallMethod(stream, "flush", nullptr));
    if (result) continue;
    if (PyErr_ExceptionMatches(PyExc_Exception) == 0) throw py::error_already_set();
    PyErr_Clear();
  }
}

void check_signals() {
  // The script's other threads get a turn, though no Python code may run in this action.
  {
    const py::gil_scoped_release turn;
  }
  const bool was_terminated = ActionSignals::take_interrupt();
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  if (was_terminated) raise_exception(py::handle(PyExc_KeyboardInterrupt)());
}

void drop_caches() {
  ScriptState& state = script_state();
  if (state.running != nullptr) state.running->remade.clear();
  for (const std::weak_ptr<CacheSlot>& cache : std::exchange(state.caches, {})) {
    if (const auto slot = cache.lock()) slot->data.reset();
  }
}

std::uint64_t digest_of_files(const Inputs& inputs) {
  std::uint64_t digest = 0;
  for (const InputFile& file : inputs.files())
    digest += hash_bytes(file.name(), scramble(file.size) + static_cast<std::uint64_t>(file.modified));
  return digest;
}

[[noreturn]] void refuse_to_remake(const Description& input, const std::string& changed) {
  throw Error(fmt::format(
      "the cache of {} was lost to a failure or to configure(), and cannot be computed again, since {} has "
      "changed. Make the calls that led to it anew.",
      show_plan(input), changed));
}

void name_script(Session& session) {
  if (std::exchange(script_state().has_name, true)) return;
  std::vector<std::string> words;
  for (const py::handle word : py::getattr(sys_module(), "argv", py::list()))
    words.push_back(py::module_::import("os").attr("fsencode")(py::str(word)).cast<std::string>());
  const bool has_file = !words.empty() && !words.front().empty() && !words.front().starts_with('-');
  std::string arguments = "the arguments";
  for (std::size_t i = 1; i < words.size(); ++i) arguments += " " + literal(words[i]);
  session.name_script(has_file ? std::filesystem::path(words.front()).filename() : "python",
                      {words.size() > 1 ? arguments : "no arguments"});
}

[[noreturn]] void raise_failure(const Error& error, KeptExceptions& exceptions) {
  const Session& session = Session::get();
  if (error.code() == ExitCode::kStopped) {
    if (session.ranks()->rank() == 0) fmt::print(stderr, "{}: {}\n", session.settings().name, error.what());
    raise_exit(static_cast<int>(ExitCode::kStopped));
  }
  const py::object exception = exceptions.share(error);
  script_state().is_witness = exceptions.is_witness();
  if (exception.is_none()) throw error;
  raise_exception(exception);
}

// Null for a process that runs alone and has not needed MPI yet.
const Meeting* current_ranks() {
  if (has_mpi_started()) Session::get().start();
  return Session::get().ranks();
}

// Ranks fail alike if they raise the same type from the same line of the script.
std::uint64_t digest_of_failure(const py::object& type, const py::object& traceback) {
  const py::object line = py::getattr(traceback, "tb_lineno", py::none());
  return hash_bytes(py::str("{!a} {}").format(type.attr("__qualname__"), line).cast<std::string>());
}

void share_uncaught_exceptions() {
  const auto hook = [](const py::object& previous, const py::object& type, const py::object& value,
                       const py::object& traceback) {
    const auto explain = [&] {
      try {
        previous(type, value, traceback);
        flush_streams();
      } catch (py::error_already_set& error) {
        error.discard_as_unraisable("sys.excepthook");
      }
    };
    // Libraries also call the hook, to show an exception that they have caught.
    const bool is_uncaught = PyEval_GetFrame() == nullptr;
    if (!is_uncaught || is_at_prompt()) return explain();
    Session::get().fail({Meeting::Purpose::kFailure, digest_of_failure(type, traceback),
                         static_cast<int>(ExitCode::kFailed), script_state().is_witness},
                        explain);
  };
  const py::module_ sys = sys_module();
  sys.attr("excepthook") =
      py::module_::import("types").attr("MethodType")(py::cpp_function(hook), sys.attr("excepthook"));
}

// Under a launcher, a rank that left before MPI had started could be noticed by no other.
void start_if_launched() {
  if (std::getenv(kIsChildOfRank) != nullptr) forget_launcher();
  if (!has_process_manager()) return;
  Session::get().start();
  py::module_::import("os").attr("environ")[kIsChildOfRank] = "1";
  unsetenv(kIsChildOfRank);
}

}  // namespace

void run_action(const Description& action, const std::function<void(Job&)>& body) {
  Session& session = Session::get();
  session.check_usable();
  refuse_shared_side_files(action);
  session.start();
  session.is_interactive = is_at_prompt();
  name_script(session);
  flush_streams();

  ScriptState& state = script_state();
  Running running{KeptExceptions(*session.ranks())};
  const auto finish = [](ScriptState* ended) { ended->running = nullptr; };
  const std::unique_ptr<ScriptState, decltype(finish)> scope(&state);
  state.running = &running;
  state.is_witness = false;
  const Session::Action described{action.call.substr(0, action.call.find('(')), digest_of_plan(action),
                                  [&] { return show_plan(action); },
                                  [&] { return std::to_string(digest_for_checkpoint(action)); }, body};
  try {
    session.run(described);
  } catch (const Session::PeerExited& peer) {
    raise_exit(peer.status);
  } catch (const Error& error) {
    raise_failure(error, running.exceptions);
  }
}

void blame_record(const py::error_already_set& error) {
  const Job* const job = Session::get().acting();
  if (job == nullptr || job->context().listings.skips_bad_records() || !error.matches(PyExc_Exception))
    throw error;
  throw BadRecord(script_state().running->exceptions.keep(error));
}

std::shared_ptr<const void> cached_data(Job& job, const Description& input, CacheRecord& record,
                                        const std::function<std::shared_ptr<const void>()>& make) {
  std::shared_ptr<CacheSlot> held = record.slot.lock();
  // The ranks do not collect their garbage at the same time.
  if (!job.context().world.any(!held || !held->data)) return held->data;
  ScriptState& state = script_state();
  if (job.context().world.any(record.values && record.values != digest_of_values(input)))
    refuse_to_remake(input, "a variable that its functions use");
  if (!held) record.slot = held = state.running->remade.emplace_back(std::make_shared<CacheSlot>());
  std::erase_if(state.caches, [](const std::weak_ptr<CacheSlot>& cache) { return cache.expired(); });
  state.caches.push_back(held);
  // A forked child shares the scratch file, and data may hold Python's objects. So these cases free nothing.
  const auto release = [](const std::shared_ptr<const void>* data) {
    if (Py_IsInitialized() != 0 && !Session::get().is_forked()) delete data;
  };
  const std::shared_ptr<const std::shared_ptr<const void>> owner(new auto(make()), release);
  const bool is_first = !record.values;
  record.values = digest_of_values(input);
  for (const auto& [key, listed] : job.context().listings.all()) {
    if (is_first) record.files[key] = digest_of_files(*listed.inputs);
    if (const auto known = record.files.find(key);
        known != record.files.end() && known->second != digest_of_files(*listed.inputs))
      refuse_to_remake(input, "its input " + listed.inputs->describe());
  }
  if (!is_first) {
    job.warn(
        "a cache was lost to a failure or to configure(), and has been computed again. If its functions draw "
        "random numbers, it now holds other records.");
  }
  held->data = {owner, owner->get()};
  return held->data;
}

void bind_script(py::module_& module) {
  bind_errors(module);
  bind_configure(module);
  module.def(
      "rank", [] { return current_ranks() != nullptr ? current_ranks()->rank() : 0; },
      "This process's number among the ranks that run actions, from 0.");
  module.def(
      "size", [] { return current_ranks() != nullptr ? current_ranks()->size() : 1; },
      "The number of ranks that run actions.");

  Session::get().hooks = {
      check_signals,
      [](const std::exception& error) { return script_state().running->exceptions.translate(error); },
      in_keywords, drop_caches};
  share_uncaught_exceptions();
  Py_AtExit([] { Session::get().end_if_failed(); });
  start_if_launched();
}

}  // namespace rankfold::python
