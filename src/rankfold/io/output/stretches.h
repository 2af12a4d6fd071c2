// Finds where each rank's ranges of output belong.
#pragma once

#include <cstdint>
#include <deque>

#include "rankfold/comm/sequencer.h"

namespace rankfold {

// A *stretch* is the pages of a range of segments. Their Lengths add up with +=, and the lengths of all
// earlier stretches fold into its Place.
template <class Length, class Place>
class Stretches {
 public:
  struct Placed {
    SegmentRange range;
    std::size_t pages = 0;
    Place place{};
  };
  using Use = std::function<void(const Placed&)>;

  // Collective. `start` matters on the root only. `use` gets the stretches in the order in which they ended.
  Stretches(World& world, PagePool& pool, Place start, typename Sequencer<Length, Place>::Fold fold, Use use)
      : world_(world), use_(std::move(use)), sequencer_(world, pool, 0, start, std::move(fold)) {}

  // Both go on to use the stretches whose places have become known.
  void add_page(const Length& length) {
    length_ += length;
    ++pages_;
    world_.poll();
    use_placed();
  }
  void end_stretch(SegmentRange range) {
    waiting_.push_back({range, std::exchange(pages_, 0)});
    sequencer_.submit(range, std::exchange(length_, {}));
    use_placed();
  }

  // Collective. Uses all the rest. Returns, on the root, the place after the last.
  Place finish() {
    for (; !waiting_.empty(); use_placed()) world_.wait_until([&] { return can_use(); });
    sequencer_.close();
    return sequencer_.total();
  }

 private:
  bool can_use() const { return !waiting_.empty() && sequencer_.is_known(waiting_.front().range); }

  void use_placed() {
    for (; can_use(); waiting_.pop_front()) {
      waiting_.front().place = sequencer_.take(waiting_.front().range);
      use_(waiting_.front());
    }
  }

  World& world_;
  Use use_;
  Length length_{};
  std::size_t pages_ = 0;
  std::deque<Placed> waiting_;
  Sequencer<Length, Place> sequencer_;
};

}  // namespace rankfold
