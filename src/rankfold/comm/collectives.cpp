#include "rankfold/comm/collectives.h"

#include <algorithm>
#include <array>

#include "rankfold/base/bytes.h"
#include "rankfold/comm/backoff.h"

namespace rankfold {
namespace {

constexpr std::size_t kBytesPerCall = 16 * kMiB;

// Turns the order of unsigned numbers into that of signed ones, and back.
void flip_top_bits(std::span<std::uint64_t> values) {
  for (std::uint64_t& value : values) value ^= std::uint64_t{1} << 63;
}

}  // namespace

// The blocking form is the one that a site tunes for its network, but it spins. The two forms do not match
// one another, so one crowded host decides for all.
template <class Blocking, class NonBlocking, class... Arguments>
void Collectives::call(Blocking blocking, NonBlocking non_blocking, Arguments... arguments) const {
  if (may_spin_) {
    blocking(arguments..., communicator_);
  } else {
    MPI_Request request = MPI_REQUEST_NULL;
    non_blocking(arguments..., communicator_, &request);
    finish_collective(request);
  }
}

// MPICH 4.0 compares unsigned types as signed, and so does Open MPI 4.1 with some, so only signed ones are
// compared.
void Collectives::all_reduce(std::span<std::uint64_t> values, World::Op op) const {
  const std::array<MPI_Op, 4> ops{MPI_SUM, MPI_MIN, MPI_MAX, MPI_BOR};
  const bool compares = op == World::Op::kMin || op == World::Op::kMax;
  if (compares) flip_top_bits(values);
  constexpr std::size_t kStep = kBytesPerCall / sizeof(std::uint64_t);
  for (std::size_t at = 0; at < values.size(); at += kStep) {
    call(MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, values.data() + at,
         mpi_count(std::min(kStep, values.size() - at)), compares ? MPI_INT64_T : MPI_UINT64_T,
         ops.at(static_cast<std::size_t>(op)));
  }
  if (compares) flip_top_bits(values);
}

std::uint64_t Collectives::sum_before(std::uint64_t value) const {
  std::uint64_t sum = 0;
  call(MPI_Scan, MPI_Iscan, &value, &sum, 1, MPI_UINT64_T, MPI_SUM);
  return sum - value;
}

void Collectives::broadcast(std::string& bytes, int root) const {
  std::uint64_t size = bytes.size();
  call(MPI_Bcast, MPI_Ibcast, &size, 1, MPI_UINT64_T, root);
  bytes.resize(size);
  for (std::size_t at = 0; at < size; at += kBytesPerCall)
    call(MPI_Bcast, MPI_Ibcast, bytes.data() + at, mpi_count(std::min(kBytesPerCall, size - at)), MPI_BYTE,
         root);
}

// All ranks learn the sizes, so that all of them throw if the whole is too large.
std::vector<std::string> Collectives::gather(std::string_view bytes, To to) const {
  const std::uint64_t own_size = bytes.size();
  std::vector<std::uint64_t> sizes(ranks_);
  call(MPI_Allgather, MPI_Iallgather, &own_size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T);
  std::vector<int> counts;
  std::vector<int> offsets{0};
  for (const std::uint64_t size : sizes) {
    counts.push_back(mpi_count(size));
    offsets.push_back(mpi_count(static_cast<std::size_t>(offsets.back()) + size));
  }
  int rank = 0;
  MPI_Comm_rank(communicator_, &rank);
  const bool receives = to == To::kAll || rank == 0;
  std::string all(receives ? static_cast<std::size_t>(offsets.back()) : 0, '\0');
  const int count = mpi_count(bytes.size());
  if (to == To::kAll) {
    call(MPI_Allgatherv, MPI_Iallgatherv, bytes.data(), count, MPI_BYTE, all.data(), counts.data(),
         offsets.data(), MPI_BYTE);
  } else {
    call(MPI_Gatherv, MPI_Igatherv, bytes.data(), count, MPI_BYTE, all.data(), counts.data(), offsets.data(),
         MPI_BYTE, 0);
  }
  std::vector<std::string> pieces;
  for (std::size_t from = 0; receives && from < ranks_; ++from)
    pieces.push_back(all.substr(static_cast<std::size_t>(offsets[from]), sizes[from]));
  return pieces;
}

}  // namespace rankfold
