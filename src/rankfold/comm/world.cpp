#include "rankfold/comm/world.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/mpi/collectives/all_reduce.hpp>
#include <boost/mpi/communicator.hpp>
#include <boost/mpi/operations.hpp>
#include <limits>
#include <new>

#include "rankfold/comm/backoff.h"
#include "rankfold/comm/collectives.h"
#include "rankfold/comm/mailbox.h"
#include "rankfold/record/codec.h"

namespace rankfold {
namespace {

using namespace std::chrono_literals;

Collectives collectives_of(World& world) { return {world.communicator(), world.mailbox().hosts}; }

// Polls by `step`, which tells whether anything happened, until `done`.
template <class Step>
void wait(Mailbox& mailbox, const std::function<bool()>& done, const Step& step) {
  for (Backoff backoff(mailbox.hosts.bells()); !done();) {
    if (step()) {
      backoff.reset();
    } else {
      mailbox.traffic.seconds_waiting += backoff.pause(mailbox.pace());
    }
  }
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

std::span<const int> host_leaders(World& world) { return world.mailbox().hosts.leaders(); }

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
  collectives_of(*this).all_reduce(values, op);
}

std::uint64_t World::reduced(std::uint64_t value, Op op) {
  all_reduce({&value, 1}, op);
  return value;
}

std::uint64_t World::sum_before(std::uint64_t value) {
  sync();
  return collectives_of(*this).sum_before(value);
}

void World::broadcast(std::string& bytes, int root) {
  sync();
  collectives_of(*this).broadcast(bytes, root);
}

std::vector<std::string> World::gather(std::string_view bytes) {
  sync();
  return collectives_of(*this).gather(bytes, Collectives::To::kRoot);
}

std::vector<std::string> World::all_gather(std::string_view bytes) {
  sync();
  return collectives_of(*this).gather(bytes, Collectives::To::kAll);
}

void World::poll() {
  if (mailbox_->is_due()) serve();
  throw_if_failed();
}

void World::wait_until(const std::function<bool()>& done) {
  wait(*mailbox_, done, [&] {
    const bool active = serve();
    throw_if_failed();
    return active;
  });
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
  wait(*mailbox_, done, [&] {
    try {
      return serve();
    } catch (...) {
      note_current_exception();
      return true;
    }
  });
}

void World::wait_for(MPI_Request& request) {
  wait_calmly([&] { return is_done(request); });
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
    own_error_ = translate_ ? translate_(error) : Error(error.what());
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

// The ranks of a crowded host meet first, asleep. If they are the whole world, that settles it.
bool World::agree_on_failure(bool failed) {
  Bells* const bells = mailbox_->hosts.bells();
  if (bells != nullptr) {
    bells->arrive(failed);
    wait_calmly([&] { return bells->have_all_arrived(); });
  }
  int any_failed = failed || (bells != nullptr && bells->has_any_failed()) ? 1 : 0;
  if (bells == nullptr || !mailbox_->hosts.is_only_host()) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &any_failed, 1, MPI_INT, MPI_MAX, communicator(), &request);
    wait_for(request);
  }
  all_know_of_failure_ = any_failed != 0;
  return all_know_of_failure_;
}

// Once every rank's sends have been matched, only receives that are under way remain.
void World::drain() {
  wait_calmly([&] { return !mailbox_->is_sending(); });
  agree_on_failure(all_know_of_failure_);
  wait_calmly([&] { return !mailbox_->is_receiving(); });
}

Error World::first_error() {
  const Collectives collectives = collectives_of(*this);
  const std::uint64_t position = own_error_ ? own_error_->position() : kNowhere;
  std::uint64_t first = position;
  collectives.all_reduce({&first, 1}, Op::kMin);
  const int teller = boost::mpi::all_reduce(
      communicator_->ranks, own_error_ && position == first ? rank_ : size_, boost::mpi::minimum<int>());
  struct Told {
    std::string message;
    int code;
    std::optional<FilePlace> place;
  };
  std::string bytes;
  if (rank_ == teller)
    bytes = pack(Told{own_error_->what(), static_cast<int>(own_error_->code()), own_error_->place()});
  collectives.broadcast(bytes, teller);
  const Told told = unpack<Told>(bytes);
  return Error(told.message, static_cast<ExitCode>(told.code), first, told.place);
}

}  // namespace rankfold
