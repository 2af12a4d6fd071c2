// How a rank spends the time between polls while it waits. Internal to comm/.
#pragma once

#include <mpi.h>

#include <chrono>
#include <cstdint>

namespace rankfold {

class Bells;

// A rank polls a number of times, and then sleeps between polls. A sleep lasts a fixed part of the time that
// the rank has been idle, so a long wait takes few polls and still ends little late.
struct Pace {
  std::uint64_t polls_awake;
  int idle_per_sleep;
  std::chrono::microseconds shortest_sleep;
  std::chrono::microseconds longest_sleep;
};

// With a core to itself, a rank loses nothing by polling.
inline constexpr Pace kOwnCore{2000, 64, std::chrono::microseconds(50), std::chrono::milliseconds(1)};
// Every poll takes the core from a rank that has work.
inline constexpr Pace kSharedCore{16, 8, std::chrono::microseconds(50), std::chrono::milliseconds(4)};
// Whatever the rank waits for will ring its bell. It wakes by itself only for its heartbeat, and in case MPI
// has held a message back.
inline constexpr Pace kUntilRung{2, 1, std::chrono::milliseconds(4), std::chrono::milliseconds(100)};

class Backoff {
 public:
  // A sleep ends early when the rank's bell rings, if there are `bells`.
  explicit Backoff(Bells* bells = nullptr) : bells_(bells) {}

  // Follows a poll that found nothing. Returns the seconds that were idle since the last call.
  double pause(const Pace& pace);
  // Follows a poll that found something.
  void reset();

 private:
  using Clock = std::chrono::steady_clock;

  Bells* bells_;
  std::uint64_t idle_polls_ = 0;
  Clock::time_point last_ = Clock::now();
  Clock::time_point idle_since_ = last_;
};

inline bool is_done(MPI_Request& request) {
  int done = 0;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

// MPI_Wait without its spinning, for a collective that all ranks begin at about the same time.
void finish_collective(MPI_Request& request);

}  // namespace rankfold
