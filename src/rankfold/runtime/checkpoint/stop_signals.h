// Turns SIGUSR1 and SIGTERM into a request to save and stop.
#pragma once

#include <array>
#include <csignal>

namespace rankfold {

// The signals have their old meaning again when this is destroyed.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  // Whether one has reached this rank.
  static bool received();

 private:
  static constexpr std::array kSignals{SIGUSR1, SIGTERM};
  std::array<struct sigaction, kSignals.size()> previous_{};
};

}  // namespace rankfold
