// The ranks that can share memory, and the memory that they share.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <span>
#include <vector>

#include "rankfold/base/memory.h"
#include "rankfold/comm/world.h"

namespace rankfold {

// Divides the world into nodes. As a rule a node is a machine, but nothing may depend on that.
class Node {
 public:
  // Collective. `bytes(ranks)` is the most that a node of so many ranks will share. On a machine whose
  // shared memory is smaller than that, as in many containers, each rank is a node by itself. `most_ranks`
  // divides larger machines, unless it is 0.
  Node(World& world, const std::function<std::size_t(std::size_t)>& bytes, std::size_t most_ranks = 0);

  World& world() const { return *world_; }
  // This node's ranks, ascending, and this rank's place among them.
  std::span<const int> members() const { return members_; }
  std::size_t place() const { return place_; }
  bool holds(int rank) const { return leaders_[static_cast<std::size_t>(rank)] == members_.front(); }
  bool is_whole_world() const { return members_.size() == leaders_.size(); }
  // Every rank of the world, with each node's ranks next to one another.
  std::vector<int> ranks_by_node() const;

 private:
  World* world_;
  std::vector<int> leaders_;  // For each rank, the lowest rank of its node.
  std::vector<int> members_;
  std::size_t place_ = 0;
};

// Zeroed memory that all ranks of a node see. Each counts an equal part against its budget.
class SharedMemory {
 public:
  // Collective over the world. The ranks of a node pass the same size.
  SharedMemory(const Node& node, Memory& memory, std::size_t bytes);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;

  template <class T>
  std::span<T> as() const {
    return {reinterpret_cast<T*>(bytes_.data()), bytes_.size() / sizeof(T)};
  }

  // Collective over the world. What any rank wrote before it, all see after it.
  void publish() const;
  // Collective over the world, which a destructor cannot be: without it, the memory lasts as long as MPI.
  void release();

 private:
  World& world_;
  Lease lease_;
  Mapping own_;  // On a node of one rank.
  MPI_Win window_ = MPI_WIN_NULL;
  std::span<char> bytes_;
};

}  // namespace rankfold
