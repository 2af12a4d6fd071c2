// What those who take the records ask of the reading.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "rankfold/io/input/quoting.h"

namespace rankfold {

// A stream of which the first blocks are done.
struct BegunStream {
  std::uint64_t split;
  std::uint64_t blocks;
};

// Lets a read begin at any split, and pause where no later one is begun and all earlier ones are done, but
// for some streams. A *round* is the reading between two pauses.
struct ReadRounds {
  std::uint64_t next_split = 0;
  std::uint64_t quoting_state = Quoting::kRecordStart;  // The SplitState at the start of that split.
  std::vector<BegunStream> streams;
  // Asked on the root with the number of splits handed out since the last pause, and on a stream's reader
  // with the number of its blocks. Empty if the read never pauses.
  std::function<bool(std::uint64_t count)> should_pause;
  // Called on all ranks, with the fields above brought up to date.
  std::function<void()> pause;
  // Set by pause() to end the read there.
  bool has_enough = false;
  // Set where a segment is held until all earlier ones are in.
  bool keeps_ranks_close = false;
  // Where the next split is within a compressed file: what the one before it has passed on.
  std::string baton{};
  // Set if the splits are numbered as in older checkpoints, in which every compressed file is one stream.
  bool keeps_compressed_whole = false;
};

}  // namespace rankfold
