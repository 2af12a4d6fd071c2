// Reads a job's input in blocks of whole records, on all ranks at once.
#pragma once

#include "rankfold/io/block_loader.h"
#include "rankfold/io/quoting.h"

namespace rankfold {

class BlockHandler {
 public:
  virtual ~BlockHandler() = default;

  // Every segment of the input goes to exactly one rank, even if it has no blocks. `fraction` is about how
  // much of the input comes before it.
  virtual void begin_segment(Segment segment, double fraction) = 0;
  // Valid during the call. A handler that takes more than a millisecond polls the world meanwhile.
  virtual void handle(const Block& block) = 0;
  virtual void end_segment() = 0;
};

// A stream of which the first blocks are done.
struct BegunStream {
  std::uint64_t split;
  std::uint64_t blocks;
};

// Lets a read begin at any split, and pause where no later one is begun and all earlier ones are done, but
// for some streams.
struct ReadRounds {
  std::uint64_t next_split = 0;
  std::uint64_t quoting_state = Quoting::kRecordStart;  // At the start of that split.
  std::vector<BegunStream> streams;
  // Asked on the root with the number of splits handed out since the last pause, and on a stream's reader
  // with the number of its blocks.
  std::function<bool(std::uint64_t count)> should_pause;
  // Called on all ranks, with the fields above brought up to date.
  std::function<void()> pause;
};

// Collective. Records that are not UTF-8 go to `bad_records`.
void read_blocks(World& world, const LoaderContext& context, BlockHandler& handler,
                 ReadRounds* rounds = nullptr);

}  // namespace rankfold
