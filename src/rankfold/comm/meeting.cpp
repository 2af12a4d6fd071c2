#include "rankfold/comm/meeting.h"

#include <limits>

#include "rankfold/comm/backoff.h"
#include "rankfold/comm/world.h"

namespace rankfold {

Meeting::Meeting() { find_place(); }

void Meeting::find_place() {
  MPI_Comm_rank(communicator_, &rank_);
  MPI_Comm_size(communicator_, &size_);
}

void Meeting::move_to(MPI_Comm communicator) {
  MPI_Comm duplicate = MPI_COMM_NULL;
  MPI_Comm_dup(communicator, &duplicate);
  MPI_Comm_set_errhandler(duplicate, MPI_ERRORS_ARE_FATAL);
  if (has_moved()) MPI_Comm_free(&communicator_);
  communicator_ = duplicate;
  find_place();
}

std::optional<Meeting::Outcome> Meeting::meet(const Errand& errand,
                                              std::optional<std::chrono::milliseconds> patience) {
  constexpr std::int64_t kNobody = std::numeric_limits<std::int64_t>::max();
  // A failure is ordered by this bit, then by the rank, and has its digest in the bits below.
  constexpr std::int64_t kHearsay = std::int64_t{1} << 62;
  constexpr int kDigestBits = 30;
  constexpr std::int64_t kDigestMask = (std::int64_t{1} << kDigestBits) - 1;
  const auto digest = static_cast<std::int64_t>(errand.digest >> 2);
  const std::int64_t own_failure =
      (errand.is_witness ? 0 : kHearsay) | (std::int64_t{rank_} << kDigestBits) | (digest & kDigestMask);
  const auto given = [&](Purpose purpose, std::int64_t value) {
    return errand.purpose == purpose ? value : kNobody;
  };
  least_ = {given(Purpose::kAction, digest), given(Purpose::kAction, -digest), given(Purpose::kEnd, rank_),
            given(Purpose::kFailure, own_failure), -errand.status};

  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, least_.data(), mpi_count(least_.size()), MPI_INT64_T, MPI_MIN, communicator_,
                 &request);
  const auto start = std::chrono::steady_clock::now();
  for (Backoff backoff; !is_done(request); backoff.pause(kSharedCore)) {
    if (patience && std::chrono::steady_clock::now() - start > *patience) return std::nullopt;
  }

  const auto [action, negated_action, ended, failure, negated_status] = least_;
  Outcome outcome;
  outcome.has_action = action != kNobody;
  outcome.are_actions_alike = action == -negated_action;
  outcome.status = static_cast<int>(-negated_status);
  if (ended != kNobody) outcome.ended = static_cast<int>(ended);
  if (failure != kNobody) outcome.failed = static_cast<int>((failure & ~kHearsay) >> kDigestBits);
  outcome.has_own_news = errand.purpose == Purpose::kFailure &&
                         (failure == own_failure || ((failure ^ own_failure) & kDigestMask) != 0);
  return outcome;
}

int Meeting::first_rank_with(bool condition) const {
  int first = condition ? rank_ : size_;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, communicator_, &request);
  finish_collective(request);
  return first;
}

void Meeting::broadcast(std::string& bytes, int root) const {
  std::uint64_t size = bytes.size();
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(&size, 1, MPI_UINT64_T, root, communicator_, &request);
  finish_collective(request);
  bytes.resize(size);
  MPI_Ibcast(bytes.data(), mpi_count(size), MPI_BYTE, root, communicator_, &request);
  finish_collective(request);
}

}  // namespace rankfold
