// Reads a job's input in blocks of whole records, on all ranks at once.
#pragma once

#include "rankfold/io/block_loader.h"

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

// Lets a read begin at any split, and pause where all earlier splits are done and no later one is begun.
struct ReadRounds {
  std::uint64_t next_split = 0;
  std::uint64_t quoting_state = Quoting::kRecordStart;  // At the start of that split.
  // Asked on the root, with the number of splits handed out since the last pause.
  std::function<bool(std::uint64_t splits)> should_pause;
  // Called on all ranks, with the fields above brought up to date.
  std::function<void()> pause;
};

// Collective. Records that are not UTF-8 go to `bad_records`.
void read_blocks(World& world, const LoaderContext& context, BlockHandler& handler,
                 ReadRounds* rounds = nullptr);

}  // namespace rankfold
