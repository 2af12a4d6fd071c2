// A running total over segments that are spread over ranks, without stopping any of them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>

#include "rankfold/base/segment.h"
#include "rankfold/comm/channel.h"

namespace rankfold {

// Each segment's rank submits a value, and learns the fold of all earlier segments' values as soon as
// those are in. The root does the folding.
class Sequencer {
 public:
  using Fold = std::function<std::uint64_t(std::uint64_t total, std::uint64_t value)>;

  // The total before segment `first_index` is `initial`.
  Sequencer(World& world, PagePool& pool, std::uint64_t first_index, std::uint64_t initial, Fold fold);

  // Without `wants_total`, the segment never becomes known.
  void submit(Segment segment, std::uint64_t value, bool wants_total = true);
  bool is_known(Segment segment) const { return known_.contains(segment); }
  // The total before a known segment. Each is taken once.
  std::uint64_t take(Segment segment) { return known_.extract(segment).mapped(); }

  // Collective, once this rank has taken every total.
  void close() { channel_.close(); }
  // On the root, after close(): the fold of all values.
  std::uint64_t total() const { return total_; }

 private:
  struct Note {
    Segment segment;
    std::uint64_t value;
    int rank;
    bool is_reply;
    bool wants_total;
  };

  void handle(const Note& note);

  int rank_;
  Fold fold_;
  std::map<Segment, std::uint64_t> known_;
  // On the root: the submissions that wait for an earlier one.
  std::map<Segment, Note> waiting_;
  Segment next_;
  std::uint64_t total_;
  Channel channel_;
};

}  // namespace rankfold
