// Passes what each split of a compressed file leaves to the rank that has the next.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "rankfold/comm/channel.h"
#include "rankfold/io/input/loading/stream_loader.h"

namespace rankfold {

// As it is made, it is that of a file's first split.
struct Baton {
  Leftover leftover;
  std::uint64_t member = 0;    // The place of the first member that is not decoded.
  std::uint32_t checksum = 0;  // As MembersEnd has it.
};

// For one round. A baton is known by the number of the split that needs it.
class Batons {
 public:
  Batons(World& world, PagePool& pool);

  // Keeps the baton until a rank asks for it.
  void offer(std::uint64_t split, const Baton& baton);
  // Likewise for the result of keep().
  void offer(std::uint64_t split, const std::string& kept) { offered_.emplace(split, pool_.copy_of(kept)); }
  void ask(std::uint64_t split, int holder);
  bool has_arrived(std::uint64_t split) const { return arrived_.contains(split); }
  bool any_arrived() const { return !arrived_.empty(); }
  Baton take(std::uint64_t split);

  // Collective.
  void close() { channel_.close(); }
  // Collective, after close(). The baton for the first split of the next round, or nothing if it needs none.
  // Checkpoints store these bytes.
  std::string keep(std::uint64_t split);

 private:
  // Follows the leftover's text and heading.
  struct Trailer {
    std::uint64_t split = 0;
    std::uint64_t member = 0;
    std::uint64_t line = 0;
    std::uint64_t heading_size = 0;
    std::uint32_t checksum = 0;
    std::uint16_t is_file_start = 0;
    std::uint16_t is_request = 0;
  };

  void handle(int sender, Page message);
  void supply();

  World& world_;
  PagePool& pool_;
  std::map<std::uint64_t, Page> offered_;
  std::map<std::uint64_t, int> askers_;
  std::map<std::uint64_t, Page> arrived_;
  Channel channel_;
};

}  // namespace rankfold
