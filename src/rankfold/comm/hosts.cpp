#include "rankfold/comm/hosts.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>

#include "rankfold/comm/backoff.h"

namespace rankfold {
namespace {

// What the ranks of a host put together by a bitwise OR.
struct HostFacts {
  std::array<cpu_set_t, 8> cores;
  std::uint64_t leader;
  std::uint64_t key;  // Names the bells.
};

struct RankFacts {
  int leader;
  int is_crowded;
};

}  // namespace

Hosts::Hosts(MPI_Comm communicator) {
  int size = 0;
  MPI_Comm_rank(communicator, &rank_);
  MPI_Comm_size(communicator, &size);
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  int place = 0;
  int ranks_here = 0;
  MPI_Comm_rank(host, &place);
  MPI_Comm_size(host, &ranks_here);

  HostFacts facts{};
  sched_getaffinity(0, sizeof facts.cores, facts.cores.data());
  if (place == 0) {
    std::random_device random;
    facts.leader = static_cast<std::uint64_t>(rank_);
    facts.key = std::uniform_int_distribution<std::uint64_t>()(random);
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &facts, sizeof facts, MPI_BYTE, MPI_BOR, host, &request);
  finish_collective(request);
  MPI_Comm_free(&host);
  own_leader_ = static_cast<int>(facts.leader);
  is_crowded_ = ranks_here > std::max(1, CPU_COUNT_S(sizeof facts.cores, facts.cores.data()));
  if (is_crowded_) bells_.emplace(facts.key, ranks_here, place);

  const RankFacts own{own_leader_, is_crowded_ ? 1 : 0};
  std::vector<RankFacts> all(static_cast<std::size_t>(size));
  MPI_Iallgather(&own, 2, MPI_INT, all.data(), 2, MPI_INT, communicator, &request);
  finish_collective(request);
  for (const RankFacts& other : all) {
    if (other.leader == own_leader_) neighbours_.push_back(static_cast<int>(leaders_.size()));
    leaders_.push_back(other.leader);
    is_any_crowded_ |= other.is_crowded != 0;
  }
  if (bells_ && !bells_->connect()) bells_.reset();
}

void Hosts::ring(int rank) {
  if (!bells_ || is_remote(rank)) return;
  bells_->ring(static_cast<std::size_t>(std::ranges::lower_bound(neighbours_, rank) - neighbours_.begin()));
}

}  // namespace rankfold
