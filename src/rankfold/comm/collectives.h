// MPI's collectives on data of any size, with no check for failure. Internal to comm/: others use World.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <optional>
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

  Collectives(MPI_Comm communicator, Hosts& hosts) : communicator_(communicator), hosts_(hosts) {}

  void all_reduce(std::span<std::uint64_t> values, World::Op op) const;
  std::uint64_t sum_before(std::uint64_t value) const;
  void broadcast(std::string& bytes, int root) const;
  std::vector<std::string> gather(std::string_view bytes, To to) const;

 private:
  std::optional<std::vector<std::string_view>> share_in_memory(std::string_view bytes) const;
  template <class Blocking, class NonBlocking, class... Arguments>
  void call(Blocking blocking, NonBlocking non_blocking, Arguments... arguments) const;

  MPI_Comm communicator_;
  Hosts& hosts_;
};

}  // namespace rankfold
