#include "rankfold/comm/backoff.h"

#include <sched.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "rankfold/comm/bells.h"

namespace rankfold {

void Backoff::reset() {
  idle_polls_ = 0;
  idle_since_ = last_ = Clock::now();
}

double Backoff::pause(const Pace& pace) {
  const auto sleep = std::clamp<Clock::duration>((last_ - idle_since_) / pace.idle_per_sleep,
                                                 pace.shortest_sleep, pace.longest_sleep);
  if (++idle_polls_ <= pace.polls_awake) {
    sched_yield();
  } else if (bells_ != nullptr) {
    bells_->sleep(sleep);
  } else {
    std::this_thread::sleep_for(sleep);
  }
  const Clock::time_point before = std::exchange(last_, Clock::now());
  return std::chrono::duration<double>(last_ - before).count();
}

void finish_collective(MPI_Request& request) {
  for (Backoff backoff; !is_done(request);) backoff.pause(kSharedCore);
}

}  // namespace rankfold
