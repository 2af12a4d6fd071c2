// The ranks of a job: their collectives, and how they fail together.
//
// Inside run(), any rank may throw at any time. Every collective here begins with sync(), which tells
// all ranks whether one has failed, so none is left waiting. Call sync() before a blocking collective of
// MPI or HDF5 too, with nothing that can throw in between.
#pragma once

#include <mpi.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/base/error.h"

namespace rankfold {

class Mailbox;

// A size as MPI's int; throws if it does not fit.
int mpi_count(std::size_t size);

class World {
 public:
  enum class Op : std::uint8_t { kSum, kMin, kMax, kOr };

  // Thrown on the ranks that did not fail themselves. Only run() may catch it.
  struct PeerFailed {};

  static constexpr std::uint64_t kNowhere = ~std::uint64_t{0};

  // Collective. Works on a duplicate, so the caller's own messages are never disturbed.
  explicit World(MPI_Comm communicator);
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  int rank() const { return rank_; }
  int size() const { return size_; }
  std::size_t ranks() const { return static_cast<std::size_t>(size_); }
  bool is_root() const { return rank_ == 0; }
  MPI_Comm communicator() const;

  // Collective. If `body` throws on any rank, throws the same Error on all; the world is then spent.
  // Otherwise it may run another. When it ends either way, no message is in flight.
  void run(const std::function<void()>& body);
  // Makes the Error that stands for an exception of another kind. It is called while that is being handled.
  void set_translator(std::function<Error(const std::exception&)> translate) {
    translate_ = std::move(translate);
  }

  // Collectives. Results of gather() exist on the root only. The gathers are for small data.
  void sync();
  void all_reduce(std::span<std::uint64_t> values, Op op);
  std::uint64_t sum(std::uint64_t value) { return reduced(value, Op::kSum); }
  std::uint64_t min(std::uint64_t value) { return reduced(value, Op::kMin); }
  std::uint64_t max(std::uint64_t value) { return reduced(value, Op::kMax); }
  // The sum over the lower ranks.
  std::uint64_t sum_before(std::uint64_t value);
  bool any(bool value) { return max(value ? 1 : 0) != 0; }
  void broadcast(std::string& bytes, int root = 0);
  std::vector<std::string> gather(std::string_view bytes);
  std::vector<std::string> all_gather(std::string_view bytes);

  // Serves other ranks' messages, and throws if one has failed. Long loops call it every millisecond or so.
  void poll();
  // Polls, and leaves the core to others while nothing happens.
  void wait_until(const std::function<bool()>& done);
  // Called from poll() about ten times a second, until run() ends. May throw.
  void set_heartbeat(std::function<void()> heartbeat) { heartbeat_ = std::move(heartbeat); }
  // The place in the input that this rank is reading. A rank that is earlier than another's bad record
  // goes on for as long as it advances, so that the first bad record is the one reported.
  void set_position(std::uint64_t position);

  Mailbox& mailbox() { return *mailbox_; }
  std::uint64_t bytes_sent() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Communicator;

  std::uint64_t reduced(std::uint64_t value, Op op);
  bool serve();
  void throw_if_failed() const;
  void wait_calmly(const std::function<bool()>& done);
  void wait_for(MPI_Request& request);
  void note_current_exception();
  void hear_alarm(std::uint64_t position);
  bool agree_on_failure(bool failed);
  void drain();
  Error first_error();

  std::unique_ptr<Communicator> communicator_;
  std::unique_ptr<Mailbox> mailbox_;
  int rank_;
  int size_;
  std::function<void()> heartbeat_;
  Clock::time_point next_heartbeat_;
  std::function<Error(const std::exception&)> translate_;

  std::uint64_t position_ = kNowhere;
  std::optional<Error> own_error_;
  std::optional<std::uint64_t> alarm_position_;
  Clock::time_point alarm_time_;
  bool all_know_of_failure_ = false;
};

}  // namespace rankfold
