// Reads a job's input in blocks of whole records, on all ranks at once.
#pragma once

#include "rankfold/io/input/framing.h"
#include "rankfold/io/input/read_rounds.h"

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

// Collective. Records that are not UTF-8 go to `bad_records`.
void read_blocks(World& world, const LoaderContext& context, BlockHandler& handler,
                 ReadRounds* rounds = nullptr);

}  // namespace rankfold
