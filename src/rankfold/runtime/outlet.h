// Where a step sends its items: to every step that reads it in this pass.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "rankfold/base/segment.h"
#include "rankfold/runtime/edge.h"

namespace rankfold {

struct Context;
struct ReadRounds;

class Outlet {
 public:
  struct Reader {
    Step* step;
    std::size_t input;

    Edge& edge() const;
  };

  Outlet(Context& context, std::vector<Reader> readers, ReadRounds* rounds = nullptr)
      : context_(context), readers_(std::move(readers)), rounds_(rounds) {}

  // For read_blocks(), so that a checkpoint can be saved within the pass. May be null.
  ReadRounds* rounds() const { return rounds_; }

  // Whether a reader does: see Step.
  bool waits_for_earlier_segments() const;

  // `fraction` is about how much of the whole comes before the segment.
  void begin_segment(Segment segment, double fraction);
  // Also polls the world. The items need to last only for the call.
  template <class Item, std::size_t kExtent>
  void emit(std::span<Item, kExtent> items) {
    emit(static_cast<const void*>(items.data()), items.size());
  }
  void end_segment();

  // For a step that keeps its items to itself.
  void count(std::uint64_t items) { items_ += items; }
  std::uint64_t items() const { return items_; }

 private:
  void emit(const void* items, std::size_t count);

  Context& context_;
  std::vector<Reader> readers_;
  ReadRounds* rounds_;
  Segment segment_;
  std::uint64_t items_ = 0;
};

}  // namespace rankfold
