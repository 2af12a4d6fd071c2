#include "rankfold/comm/node.h"

#include <sys/statvfs.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "rankfold/base/bytes.h"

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
  const int rank = world.rank();
  world.sync();
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(world.communicator(), MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
  int size = 0;
  MPI_Comm_size(machine, &size);
  std::vector<int> neighbours(static_cast<std::size_t>(size));
  MPI_Allgather(&rank, 1, MPI_INT, neighbours.data(), 1, MPI_INT, machine);

  std::size_t together = most_ranks == 0 ? neighbours.size() : std::min(most_ranks, neighbours.size());
  int fits = can_share(bytes(together) * divide_up(neighbours.size(), together), neighbours.size()) ? 1 : 0;
  MPI_Bcast(&fits, 1, MPI_INT, 0, machine);
  MPI_Comm_free(&machine);
  if (fits == 0) together = 1;

  const auto on_machine = static_cast<std::size_t>(std::ranges::find(neighbours, rank) - neighbours.begin());
  place_ = on_machine % together;
  const int leader = neighbours[on_machine - place_];
  MPI_Allgather(&leader, 1, MPI_INT, leaders_.data(), 1, MPI_INT, world.communicator());
  std::ranges::copy_if(neighbours, std::back_inserter(members_),
                       [&](int other) { return leaders_[static_cast<std::size_t>(other)] == leader; });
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
