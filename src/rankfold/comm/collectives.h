// MPI's collectives on data of any size, with no check for failure. Internal to comm/: others use World.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/comm/hosts.h"
#include "rankfold/comm/world.h"

namespace rankfold {

// No message is served during a call, so all ranks must have met just before it.
class Collectives {
 public:
  enum class To : std::uint8_t { kRoot, kAll };

  Collectives(MPI_Comm communicator, const Hosts& hosts)
      : communicator_(communicator), ranks_(hosts.leaders().size()), may_spin_(!hosts.is_any_crowded()) {}

  void all_reduce(std::span<std::uint64_t> values, World::Op op) const;
  std::uint64_t sum_before(std::uint64_t value) const;
  void broadcast(std::string& bytes, int root) const;
  std::vector<std::string> gather(std::string_view bytes, To to) const;

 private:
  template <class Blocking, class NonBlocking, class... Arguments>
  void call(Blocking blocking, NonBlocking non_blocking, Arguments... arguments) const;

  MPI_Comm communicator_;
  std::size_t ranks_;
  bool may_spin_;
};

}  // namespace rankfold
