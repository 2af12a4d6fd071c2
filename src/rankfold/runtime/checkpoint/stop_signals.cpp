#include "rankfold/runtime/checkpoint/stop_signals.h"

#include <atomic>

namespace rankfold {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<bool> stop_received{false};  // NOLINT(*-avoid-non-const-global-variables)

void take_for_stop(int signal, struct sigaction& previous) {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_received = true; };
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, &previous);
}

}  // namespace

StopSignals::StopSignals() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) take_for_stop(kSignals[i], previous_[i]);
}

StopSignals::~StopSignals() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
  stop_received = false;
}

bool StopSignals::received() { return stop_received; }

void StopSignals::request() { stop_received = true; }

EarlyWarning::EarlyWarning() {
  take_for_stop(SIGUSR1, previous_);
  // Only the parent can cover the time in which the system loads the program, by blocking the signal.
  sigset_t warning;
  sigemptyset(&warning);
  sigaddset(&warning, SIGUSR1);
  sigprocmask(SIG_UNBLOCK, &warning, nullptr);
}

void EarlyWarning::release() const {
  sigaction(SIGUSR1, &previous_, nullptr);
  if (stop_received.exchange(false)) static_cast<void>(std::raise(SIGUSR1));
}

}  // namespace rankfold
