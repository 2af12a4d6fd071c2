#include "binding/script/signals.h"

#include <Python.h>
#include <unistd.h>

#include <atomic>

#include "rankfold/io/output/hidden_path.h"
#include "rankfold/runtime/checkpoint/stop_signals.h"

namespace rankfold::python {
namespace {

// A signal handler can reach nothing but globals.
// NOLINTBEGIN(*-avoid-non-const-global-variables)
std::atomic<ActionSignals::Response> response_to_term;
std::atomic<pid_t> acting_process;
std::atomic<bool> was_interrupted;
// NOLINTEND(*-avoid-non-const-global-variables)

void respond_to_signal(int signal) {
  using enum ActionSignals::Response;
  // A child that a user's function has forked inherits this handler, but not the files.
  if (getpid() == acting_process) {
    const ActionSignals::Response response = signal == SIGTERM ? response_to_term.load() : kDie;
    if (response == kSave) return StopSignals::request();
    // At once, since mpirun may kill the rank before it has unwound.
    HiddenPath::remove_all();
    if (response == kInterrupt) {
      was_interrupted = true;
      return PyErr_SetInterrupt();
    }
  }
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

}  // namespace

ActionSignals::ActionSignals(Response response) {
  response_to_term = response;
  acting_process = getpid();
  was_interrupted = false;
  struct sigaction action{};
  action.sa_handler = respond_to_signal;
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &previous_[i]);
    if (previous_[i].sa_handler == SIG_DFL || (kSignals[i] == SIGTERM && response == Response::kSave))
      sigaction(kSignals[i], &action, nullptr);
  }
}

ActionSignals::~ActionSignals() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
}

bool ActionSignals::take_interrupt() { return was_interrupted.exchange(false); }

}  // namespace rankfold::python
