// Where a node keeps the share of each vertex that it reads, and how shares get there from other nodes.
//
// A node has a slot for each of its own vertices and for each source of its links, in order of vertex number.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "rankfold/comm/node.h"
#include "rankfold/comm/post.h"
#include "rankfold/graph/build/partition.h"
#include "rankfold/graph/build/ranked_bits.h"

namespace rankfold {

class Slots {
 public:
  // Collective, as are plan(), exchange() and release().
  Slots(const Node& node, PagePool& pool, const Partition& partition);

  // On a single node, a vertex's slot is its number.
  bool are_vertex_numbers() const { return !memory_; }
  void note_source(std::uint64_t vertex) const { read_.insert_shared(vertex); }
  // Once all sources are noted: numbers the slots, and tells each owner which shares this node wants.
  void plan();

  std::uint64_t count() const { return slot_of(partition_.vertices()); }
  std::uint64_t slot_of(std::uint64_t vertex) const { return memory_ ? read_.rank(vertex) : vertex; }
  std::uint64_t vertex_at(std::uint64_t slot) const { return memory_ ? read_.select(slot) : slot; }

  // `shares` is the node's array, in which this rank has set its own vertices' slots. Afterwards all are set.
  void exchange(const SharedMemory& shares);

  void release();

 private:
  struct Wanted {
    Buffer vertices;  // Counted from this rank's first.
    std::size_t count = 0;
  };

  void rewind();

  const Node& node_;
  PagePool& pool_;
  const Partition& partition_;
  std::optional<SharedMemory> memory_;
  RankedBits read_;
  std::map<int, Wanted> wanted_;           // By the rank that receives them for its node.
  std::vector<std::uint64_t> next_slots_;  // By sender.
  std::span<std::int64_t> shares_;
  std::optional<Post<std::int64_t>> post_;
};

}  // namespace rankfold
