#include "rankfold/comm/node.h"

#include <sys/statvfs.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "rankfold/base/bytes.h"
#include "rankfold/comm/traffic.h"

namespace rankfold {
namespace {

// MPI keeps its windows in /dev/shm, and a process that writes past that file system's size is killed.
bool can_share(std::size_t bytes, std::size_t ranks) {
  constexpr std::size_t kForMessages = 4 * kMiB;
  struct statvfs shm{};
  return statvfs("/dev/shm", &shm) == 0 &&
         shm.f_bavail * shm.f_frsize >= bytes + (bytes / 8) + (ranks * kForMessages);
}

}  // namespace

Node::Node(World& world, const std::function<std::size_t(std::size_t)>& bytes, std::size_t most_ranks)
    : world_(&world), leaders_(world.ranks()) {
  const auto rank = static_cast<std::size_t>(world.rank());
  const std::span<const int> hosts = host_leaders(world);
  // For each host, under its lowest rank, the size of its nodes.
  std::vector<std::uint64_t> together(world.ranks());
  if (hosts[rank] == world.rank()) {
    const std::size_t neighbours = ranks_on_host(world);
    const std::size_t wanted = most_ranks == 0 ? neighbours : std::min(most_ranks, neighbours);
    together[rank] = can_share(bytes(wanted) * divide_up(neighbours, wanted), neighbours) ? wanted : 1;
  }
  world.all_reduce(together, World::Op::kSum);

  std::vector<std::size_t> seen(world.ranks());
  std::vector<int> last_leader(world.ranks());
  for (std::size_t other = 0; other < leaders_.size(); ++other) {
    const auto host = static_cast<std::size_t>(hosts[other]);
    const std::size_t place = seen[host]++ % together[host];
    if (place == 0) last_leader[host] = static_cast<int>(other);
    if (other == rank) place_ = place;
    leaders_[other] = last_leader[host];
  }
  for (std::size_t other = 0; other < leaders_.size(); ++other) {
    if (leaders_[other] == leaders_[rank]) members_.push_back(static_cast<int>(other));
  }
}

std::vector<int> Node::ranks_by_node() const {
  std::vector<int> ranks(leaders_.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::stable_sort(ranks, {}, [&](int rank) { return leaders_[static_cast<std::size_t>(rank)]; });
  return ranks;
}

SharedMemory::SharedMemory(const Node& node, Memory& memory, std::size_t bytes)
    : world_(node.world()), lease_(memory, divide_up(bytes, node.members().size())) {
  const bool alone = node.members().size() == 1;
  if (alone) {
    own_.resize(bytes);
    bytes_ = {own_.data(), bytes};
  }
  world_.sync();
  MPI_Comm members = MPI_COMM_NULL;
  MPI_Comm_split(world_.communicator(), alone ? MPI_UNDEFINED : node.members().front(), 0, &members);
  if (!alone) {
    // The parts lie end to end. Each rank touches its own first, which puts it in that rank's NUMA domain.
    const std::size_t part = divide_up(lease_.size(), sizeof(std::uint64_t)) * sizeof(std::uint64_t);
    char* start = nullptr;
    MPI_Win_allocate_shared(static_cast<MPI_Aint>(part), 1, MPI_INFO_NULL, members,
                            static_cast<void*>(&start), &window_);
    MPI_Comm_free(&members);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, window_);
    if (part > 0) std::memset(start, 0, part);
    bytes_ = {start - (part * node.place()), bytes};
  }
  publish();
}

void SharedMemory::publish() const {
  if (window_ != MPI_WIN_NULL) MPI_Win_sync(window_);
  world_.sync();
  if (window_ != MPI_WIN_NULL) MPI_Win_sync(window_);
}

void SharedMemory::release() {
  world_.sync();
  if (window_ != MPI_WIN_NULL) {
    MPI_Win_unlock_all(window_);
    MPI_Win_free(&window_);
  }
  bytes_ = {};
  own_ = Mapping();
  lease_.resize(0);
}

}  // namespace rankfold
