// The first records of an ordered dataset, for which little more of the input is read than holds them.
#pragma once

#include <cstdint>

#include "rankfold/shuffle/cache.h"

namespace rankfold {

// Files are read in rounds, each as long as all earlier ones, until their start has given enough records. The
// rounds of a plain file do not depend on the ranks, so the same bad records are met on any.
class LimitStep final : public CacheStep {
 public:
  LimitStep(Context& context, std::uint64_t limit);

  // Whether the current segment can use another record. Call it once for each.
  bool admits() { return admitted_++ < limit_; }

  void plan_rounds(ReadRounds& rounds) override;
  void begin_segment(std::size_t input, Segment segment) override;
  void close(std::size_t input) override;
  // A saved pass could not be ended early.
  bool can_save() const override { return false; }

 private:
  // Collective. How many records the segments before `place` have.
  std::uint64_t records_before(Segment place);
  // Collective. The segment that has the last record that is wanted. There are at least that many.
  Segment last_wanted();

  std::uint64_t limit_;
  std::uint64_t admitted_ = 0;
  std::uint64_t round_length_ = 1;  // In splits, or in blocks of a stream.
};

}  // namespace rankfold
