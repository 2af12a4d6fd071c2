// The components of as many links as one rank can hold. Vertices are any 64-bit numbers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "rankfold/graph/components/disjoint_sets.h"
#include "rankfold/runtime/context.h"
#include "rankfold/shuffle/record_store.h"

namespace rankfold {

// A vertex of a contracted graph. It stands for some connected vertices of the original graph.
struct MergedVertex {
  std::uint64_t id;     // One of those.
  std::uint64_t least;  // The least of those.

  bool operator==(const MergedVertex&) const = default;
};

// When its table is full, it empties itself into a store. That gets a record for each vertex: the key is the
// vertex's id, and the value is the MergedVertex of its component. A component takes the id of the vertex
// that comes first in a random order, which `seed` chooses.
class LocalForest {
 public:
  LocalForest(Context& context, std::uint64_t seed, RecordStore& store);

  void add(MergedVertex a, MergedVertex b) {
    waiting_[waiting_count_++] = a;
    waiting_[waiting_count_++] = b;
    if (waiting_count_ == waiting_.size()) add_waiting();
  }
  // Empties it into the store.
  void finish();

 private:
  struct Slot {
    std::uint64_t id;
    std::uint32_t code;  // Codes count from 1, in order of arrival. It is 0 if the slot is empty.
  };
  static constexpr std::size_t kBatch = 64;

  void add_waiting();
  void make_room();
  void resize_table(std::size_t slots);
  Slot& slot_of(std::uint64_t id) const;
  void flush();

  Context& context_;
  std::uint64_t seed_;
  RecordStore& store_;
  Buffer slots_;
  Buffer vertices_;  // By code.
  DisjointSets sets_;
  std::uint32_t count_ = 0;
  // Links wait here, so that their slots can be fetched together.
  std::array<MergedVertex, kBatch> waiting_{};
  std::size_t waiting_count_ = 0;
};

}  // namespace rankfold
