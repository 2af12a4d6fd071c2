#include "rankfold/runtime/checkpoint/stop_signals.h"

#include <atomic>

namespace rankfold {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<bool> stop_received{false};  // NOLINT(*-avoid-non-const-global-variables)

}  // namespace

StopSignals::StopSignals() {
  stop_received = false;
  struct sigaction action{};
  action.sa_handler = [](int) { stop_received = true; };
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &previous_[i]);
}

StopSignals::~StopSignals() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
}

bool StopSignals::received() { return stop_received; }

}  // namespace rankfold
