#include "rankfold/comm/world.h"

#include <sched.h>
#include <unistd.h>
#include <boost/mpi/collectives/scan.hpp>

#include <algorithm>
#include <array>
#include <boost/mpi/collectives/all_gather.hpp>
#include <boost/mpi/collectives/all_reduce.hpp>
#include <boost/mpi/collectives/broadcast.hpp>
#include <boost/mpi/communicator.hpp>
#include <boost/mpi/operations.hpp>
#include <limits>
#include <new>
#include <thread>

#include "rankfold/comm/mailbox.h"
#include "rankfold/record/codec.h"

namespace rankfold {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kBytesPerCall = 16 * kMiB;

// Open MPI spins while it waits. With more ranks than cores that starves the ranks that have work.
class Backoff {
 public:
  explicit Backoff(Traffic& traffic) : traffic_(traffic) {}

  void pause(bool active) {
    idle_ = active ? 0 : idle_ + 1;
    if (idle_ > 2000) {
      std::this_thread::sleep_for(50us);
    } else if (idle_ > 0) {
      sched_yield();
    }
    const auto before = std::exchange(last_, std::chrono::steady_clock::now());
    if (!active) traffic_.seconds_waiting += std::chrono::duration<double>(last_ - before).count();
  }

 private:
  Traffic& traffic_;
  std::uint64_t idle_ = 0;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

void broadcast_bytes(const boost::mpi::communicator& ranks, std::string& bytes, int root) {
  std::uint64_t size = bytes.size();
  boost::mpi::broadcast(ranks, size, root);
  bytes.resize(size);
  for (std::size_t at = 0; at < size; at += kBytesPerCall) {
    boost::mpi::broadcast(ranks, bytes.data() + at, mpi_count(std::min(kBytesPerCall, size - at)), root);
  }
}

std::vector<std::string> gather_bytes(const boost::mpi::communicator& ranks, std::string_view bytes,
                                      bool to_all) {
  std::vector<std::uint64_t> sizes;
  boost::mpi::all_gather(ranks, std::uint64_t{bytes.size()}, sizes);
  std::vector<int> counts;
  std::vector<int> offsets{0};
  for (const std::uint64_t size : sizes) {
    counts.push_back(mpi_count(size));
    offsets.push_back(mpi_count(static_cast<std::size_t>(offsets.back()) + size));
  }
  const bool receives = to_all || ranks.rank() == 0;
  std::string all(receives ? static_cast<std::size_t>(offsets.back()) : 0, '\0');
  const int count = mpi_count(bytes.size());
  if (to_all) {
    MPI_Allgatherv(bytes.data(), count, MPI_BYTE, all.data(), counts.data(), offsets.data(), MPI_BYTE, ranks);
  } else {
    MPI_Gatherv(bytes.data(), count, MPI_BYTE, all.data(), counts.data(), offsets.data(), MPI_BYTE, 0, ranks);
  }
  std::vector<std::string> pieces;
  for (std::size_t rank = 0; receives && rank < sizes.size(); ++rank) {
    pieces.push_back(all.substr(static_cast<std::size_t>(offsets[rank]), sizes[rank]));
  }
  return pieces;
}

}  // namespace

int mpi_count(std::size_t size) {
  if (size > static_cast<std::size_t>(std::numeric_limits<int>::max())) {
    throw Error(
        "a single record or collected result is over 2 GiB, which MPI cannot send. Make it smaller, "
        "or write it instead of collecting it.");
  }
  return static_cast<int>(size);
}

struct World::Communicator {
  boost::mpi::communicator ranks;
};

World::World(MPI_Comm communicator)
    : communicator_(new Communicator{{communicator, boost::mpi::comm_duplicate}}),
      mailbox_(std::make_unique<Mailbox>(communicator_->ranks)),
      rank_(communicator_->ranks.rank()),
      size_(communicator_->ranks.size()) {
  // Boost.MPI asks for error codes. A failure of MPI itself leaves no way to agree on anything.
  MPI_Comm_set_errhandler(communicator_->ranks, MPI_ERRORS_ARE_FATAL);
  mailbox_->on_alarm = [this](std::string_view bytes) { hear_alarm(load<std::uint64_t>(bytes.data())); };
}

World::~World() = default;

MPI_Comm World::communicator() const { return communicator_->ranks; }

std::uint64_t World::bytes_sent() const { return mailbox_->traffic.bytes_sent; }

const Traffic& traffic_of(World& world) { return world.mailbox().traffic; }

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::span<const int> host_leaders(World& world) { return world.mailbox().host_leaders(); }

std::size_t ranks_on_host(World& world) {
  const std::span<const int> leaders = host_leaders(world);
  return static_cast<std::size_t>(
      std::ranges::count(leaders, leaders[static_cast<std::size_t>(world.rank())]));
}

void World::run(const std::function<void()>& body) {
  try {
    body();
    // The second sync reports what went wrong during the first.
    sync();
    heartbeat_ = nullptr;
    sync();
    drain();
    return;
  } catch (...) {
    note_current_exception();
  }
  heartbeat_ = nullptr;
  if (!all_know_of_failure_) agree_on_failure(true);
  drain();
  throw first_error();
}

void World::sync() {
  position_ = kNowhere;
  ++mailbox_->traffic.collectives;
  throw_if_failed();
  if (agree_on_failure(false)) throw PeerFailed{};
}

void World::all_reduce(std::span<std::uint64_t> values, Op op) {
  sync();
  const std::array<MPI_Op, 4> ops{MPI_SUM, MPI_MIN, MPI_MAX, MPI_BOR};
  constexpr std::size_t kStep = kBytesPerCall / sizeof(std::uint64_t);
  for (std::size_t at = 0; at < values.size(); at += kStep) {
    MPI_Allreduce(MPI_IN_PLACE, values.data() + at, mpi_count(std::min(kStep, values.size() - at)),
                  MPI_UINT64_T, ops.at(static_cast<std::size_t>(op)), communicator());
  }
}

std::uint64_t World::reduced(std::uint64_t value, Op op) {
  all_reduce({&value, 1}, op);
  return value;
}

std::uint64_t World::sum_before(std::uint64_t value) {
  sync();
  return boost::mpi::scan(communicator_->ranks, value, std::plus<std::uint64_t>()) - value;
}

void World::broadcast(std::string& bytes, int root) {
  sync();
  broadcast_bytes(communicator_->ranks, bytes, root);
}

std::vector<std::string> World::gather(std::string_view bytes) {
  sync();
  return gather_bytes(communicator_->ranks, bytes, false);
}

std::vector<std::string> World::all_gather(std::string_view bytes) {
  sync();
  return gather_bytes(communicator_->ranks, bytes, true);
}

void World::poll() {
  if (mailbox_->is_due()) serve();
  throw_if_failed();
}

void World::wait_until(const std::function<bool()>& done) {
  for (Backoff backoff(mailbox_->traffic); !done();) {
    const bool active = serve();
    throw_if_failed();
    backoff.pause(active);
  }
}

void World::set_position(std::uint64_t position) {
  if (alarm_position_ && position != position_) alarm_time_ = Clock::now();
  position_ = position;
}

bool World::serve() {
  if (heartbeat_ && Clock::now() >= next_heartbeat_) {
    next_heartbeat_ = Clock::now() + 100ms;
    heartbeat_();
  }
  return size_ > 1 && mailbox_->progress();
}

void World::throw_if_failed() const {
  if (own_error_) throw PeerFailed{};
  if (alarm_position_ && (position_ >= *alarm_position_ || Clock::now() > alarm_time_ + 2s))
    throw PeerFailed{};
}

// Never throws: a collective that has begun must be finished. What goes wrong meanwhile is thrown later.
void World::wait_calmly(const std::function<bool()>& done) {
  for (Backoff backoff(mailbox_->traffic); !done();) {
    try {
      backoff.pause(serve());
    } catch (...) {
      note_current_exception();
    }
  }
}

void World::wait_for(MPI_Request& request) {
  wait_calmly([&] {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  });
}

void World::note_current_exception() {
  mailbox_->discard_all();
  if (own_error_) return;
  try {
    throw;
  } catch (const PeerFailed&) {
    return;
  } catch (const Error& error) {
    own_error_ = error;
  } catch (const std::bad_alloc&) {
    own_error_ = Error("out of memory. Pass a smaller --memory, or run fewer ranks on each node.");
  } catch (const std::exception& error) {
    own_error_ = Error(error.what());
  } catch (...) {
    own_error_ = Error("a function of the job threw something that is not a std::exception.");
  }
  hear_alarm(own_error_->position());
}

// A failed rank tells the root, and the root tells the rest, once.
void World::hear_alarm(std::uint64_t position) {
  if (alarm_position_ || all_know_of_failure_) return;
  alarm_position_ = position;
  alarm_time_ = Clock::now();
  std::string bytes(sizeof position, '\0');
  store(bytes.data(), position);
  if (is_root()) {
    for (int rank = 1; rank < size_; ++rank) mailbox_->send(rank, Mailbox::kAlarmTag, bytes);
  } else if (own_error_) {
    mailbox_->send(0, Mailbox::kAlarmTag, bytes);
  }
}

bool World::agree_on_failure(bool failed) {
  int any_failed = failed ? 1 : 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &any_failed, 1, MPI_INT, MPI_MAX, communicator(), &request);
  wait_for(request);
  all_know_of_failure_ = any_failed != 0;
  return all_know_of_failure_;
}

// Once every rank's sends have been matched, only receives that are under way remain.
void World::drain() {
  wait_calmly([&] { return !mailbox_->is_sending(); });
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(communicator(), &request);
  wait_for(request);
  wait_calmly([&] { return !mailbox_->is_receiving(); });
}

Error World::first_error() {
  const boost::mpi::communicator& ranks = communicator_->ranks;
  const std::uint64_t position = own_error_ ? own_error_->position() : kNowhere;
  // Boost would pass MPI_UNSIGNED_LONG, which Open MPI 4.1 compares as signed.
  std::uint64_t first = position;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_UINT64_T, MPI_MIN, communicator());
  const int teller = boost::mpi::all_reduce(ranks, own_error_ && position == first ? rank_ : size_,
                                            boost::mpi::minimum<int>());
  struct Told {
    std::string message;
    int code;
    std::optional<FilePlace> place;
  };
  std::string bytes;
  if (rank_ == teller)
    bytes = pack(Told{own_error_->what(), static_cast<int>(own_error_->code()), own_error_->place()});
  broadcast_bytes(ranks, bytes, teller);
  const Told told = unpack<Told>(bytes);
  return Error(told.message, static_cast<ExitCode>(told.code), first, told.place);
}

}  // namespace rankfold
