#include "rankfold/comm/collectives.h"

#include <algorithm>
#include <array>

#include "rankfold/base/bytes.h"
#include "rankfold/comm/backoff.h"

namespace rankfold {
namespace {

// MPI may take a buffer of this size, outside the budget.
constexpr std::size_t kBytesPerCall = 2 * kMiB;

// Turns the order of unsigned numbers into that of signed ones, and back.
void flip_top_bits(std::span<std::uint64_t> values) {
  for (std::uint64_t& value : values) value ^= std::uint64_t{1} << 63;
}

std::uint64_t combined(std::uint64_t a, std::uint64_t b, World::Op op) {
  if (op == World::Op::kMin) return std::min(a, b);
  if (op == World::Op::kMax) return std::max(a, b);
  return op == World::Op::kSum ? a + b : a | b;
}

}  // namespace

// Every rank's bytes, if the world is one crowded host and they are few. That wakes each rank once, where MPI
// would have it poll through several rounds.
std::optional<std::vector<std::string_view>> Collectives::share_in_memory(std::string_view bytes) const {
  Bells* const bells = hosts_.bells();
  if (bells == nullptr || !hosts_.is_only_host()) return std::nullopt;
  bells->post(bytes);
  bells->arrive(false);
  while (!bells->have_all_arrived()) {
    if (!bells->answer()) bells->sleep(kUntilRung.longest_sleep);
  }
  // One of the rings may have been for a message.
  bells->ring(hosts_.rank());
  return bells->posted();
}

// The blocking form is the one that a site tunes for its network, but it spins. The two forms do not match
// one another, so one crowded host decides for all.
template <class Blocking, class NonBlocking, class... Arguments>
void Collectives::call(Blocking blocking, NonBlocking non_blocking, Arguments... arguments) const {
  if (!hosts_.is_any_crowded()) {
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
  if (const auto pieces = share_in_memory(bytes_of(values))) {
    std::ranges::fill(values, op == World::Op::kMin ? ~std::uint64_t{0} : 0);
    for (const std::string_view piece : *pieces) {
      for (std::size_t at = 0; at < values.size(); ++at)
        values[at] =
            combined(values[at], load<std::uint64_t>(piece.data() + (at * sizeof(std::uint64_t))), op);
    }
    return;
  }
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
  if (const auto pieces = share_in_memory(bytes_of_one(value))) {
    for (const std::string_view piece : std::span(*pieces).first(hosts_.rank()))
      sum += load<std::uint64_t>(piece.data());
    return sum;
  }
  call(MPI_Scan, MPI_Iscan, &value, &sum, 1, MPI_UINT64_T, MPI_SUM);
  return sum - value;
}

void Collectives::broadcast(std::string& bytes, int root) const {
  const auto from = static_cast<std::size_t>(root);
  if (const auto pieces = share_in_memory(hosts_.rank() == from ? bytes : std::string_view())) {
    bytes = (*pieces)[from];
    return;
  }
  std::uint64_t size = bytes.size();
  call(MPI_Bcast, MPI_Ibcast, &size, 1, MPI_UINT64_T, root);
  bytes.resize(size);
  for (std::size_t at = 0; at < size; at += kBytesPerCall)
    call(MPI_Bcast, MPI_Ibcast, bytes.data() + at, mpi_count(std::min(kBytesPerCall, size - at)), MPI_BYTE,
         root);
}

// All ranks learn the sizes, so that all of them throw if the whole is too large.
std::vector<std::string> Collectives::gather(std::string_view bytes, To to) const {
  const bool receives = to == To::kAll || hosts_.rank() == 0;
  if (const auto pieces = share_in_memory(bytes))
    return {pieces->begin(), receives ? pieces->end() : pieces->begin()};
  const std::uint64_t own_size = bytes.size();
  std::vector<std::uint64_t> sizes(hosts_.leaders().size());
  call(MPI_Allgather, MPI_Iallgather, &own_size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T);
  std::vector<int> counts;
  std::vector<int> offsets{0};
  for (const std::uint64_t size : sizes) {
    counts.push_back(mpi_count(size));
    offsets.push_back(mpi_count(static_cast<std::size_t>(offsets.back()) + size));
  }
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
  for (std::size_t from = 0; receives && from < sizes.size(); ++from)
    pieces.push_back(all.substr(static_cast<std::size_t>(offsets[from]), sizes[from]));
  return pieces;
}

}  // namespace rankfold
