// Turns SIGUSR1 and SIGTERM into a request to save and stop.
#pragma once

#include <array>
#include <csignal>

namespace rankfold {

// The signals have their old meaning again when this is destroyed, and a request is forgotten.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  // Whether one has reached this rank.
  static bool received();
  // As if one had. Safe in a signal handler.
  static void request();

 private:
  static constexpr std::array kSignals{SIGUSR1, SIGTERM};
  std::array<struct sigaction, kSignals.size()> previous_{};
};

// Takes SIGUSR1 for such a request from the start of a program to its exit. Starting MPI is slow, and comes
// before the program knows whether its job has a checkpoint.
class EarlyWarning {
 public:
  EarlyWarning();

  // For a job without a checkpoint. The signal has its old meaning again, also if it has already come.
  void release() const;

 private:
  struct sigaction previous_{};
};

}  // namespace rankfold
