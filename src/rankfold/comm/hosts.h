// Which ranks share a host, and whether they share its cores. Internal to comm/: others use traffic.h.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <optional>
#include <vector>

#include "rankfold/comm/bells.h"

namespace rankfold {

// A host is crowded if its ranks outnumber the cores that they may run on.
class Hosts {
 public:
  // Collective.
  explicit Hosts(MPI_Comm communicator);

  std::size_t rank() const { return static_cast<std::size_t>(rank_); }
  // For each rank, the lowest rank on its host.
  const std::vector<int>& leaders() const { return leaders_; }
  bool is_remote(int rank) const { return leaders_[static_cast<std::size_t>(rank)] != own_leader_; }
  bool is_only_host() const { return neighbours_.size() == leaders_.size(); }
  bool is_crowded() const { return is_crowded_; }
  bool is_any_crowded() const { return is_any_crowded_; }

  // Only a crowded host has bells, and only if it has shared memory for them.
  Bells* bells() { return bells_ ? &*bells_ : nullptr; }
  const Bells* bells() const { return bells_ ? &*bells_ : nullptr; }
  // Does nothing for a rank that cannot hear it.
  void ring(int rank);

 private:
  std::vector<int> leaders_;
  std::vector<int> neighbours_;  // This host's ranks, ascending.
  int rank_ = 0;
  int own_leader_ = 0;
  bool is_crowded_ = false;
  bool is_any_crowded_ = false;
  std::optional<Bells> bells_;
};

}  // namespace rankfold
