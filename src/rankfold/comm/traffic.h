// Where the ranks run, and what their communication has cost so far.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace rankfold {

class World;

// One rank's running totals.
struct Traffic {
  std::uint64_t bytes_sent = 0;  // To other ranks, before compression.
  std::uint64_t bytes_received = 0;
  std::uint64_t network_bytes = 0;  // What left for other hosts, after compression.
  std::uint64_t collectives = 0;
  double seconds_waiting = 0;
  double seconds_blocked = 0;  // The part of the waiting that was for pages to leave or arrive.

  Traffic since(const Traffic& earlier) const {
    return {bytes_sent - earlier.bytes_sent,           bytes_received - earlier.bytes_received,
            network_bytes - earlier.network_bytes,     collectives - earlier.collectives,
            seconds_waiting - earlier.seconds_waiting, seconds_blocked - earlier.seconds_blocked};
  }
};

const Traffic& traffic_of(World& world);

std::string host_name();
// For each rank, the lowest rank on its host.
std::span<const int> host_leaders(World& world);
// This rank included.
std::size_t ranks_on_host(World& world);

}  // namespace rankfold
