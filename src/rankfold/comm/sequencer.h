// A running total over segments that are spread over ranks, without stopping any of them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include "rankfold/base/segment.h"
#include "rankfold/comm/channel.h"

namespace rankfold {

// Consecutive segments, from `first` up to, but not including, `end`.
struct SegmentRange {
  Segment first;
  Segment end;
};

// The fold of a plain sum.
inline std::uint64_t add_counts(std::uint64_t before, std::uint64_t count, int /*rank*/) {
  return before + count;
}

// A rank submits a value for each of its ranges, and learns the fold of all earlier ranges' values as soon as
// those are in. The root does the folding, which costs it two messages a range, so ranges should be long.
template <class Value, class Total>
class Sequencer {
 public:
  // `rank` has submitted `value`.
  using Fold = std::function<Total(const Total& before, const Value& value, int rank)>;

  // The total before segment `first_index` is `initial`.
  Sequencer(World& world, PagePool& pool, std::uint64_t first_index, Total initial, Fold fold)
      : world_(world),
        fold_(std::move(fold)),
        next_{first_index},
        total_(initial),
        submissions_(world, pool,
                     [this](int sender, Page note) { fold_in(sender, load<Submission>(note.data())); }),
        answers_(world, pool, [this](int /*sender*/, Page note) { learn(load<Answer>(note.data())); }) {}

  void submit(SegmentRange range, const Value& value) {
    ++unanswered_;
    submissions_.send_note(0, Submission{range, value});
  }
  bool is_known(const SegmentRange& range) const { return known_.contains(key_of(range.first)); }
  // Waits for the total before a submitted range. Each can be taken once.
  Total take(const SegmentRange& range) {
    world_.wait_until([&] { return is_known(range); });
    return known_.extract(key_of(range.first)).mapped();
  }

  // Collective. Once every rank has its answers, no message is left on the way.
  void close() {
    world_.wait_until([&] { return unanswered_ == 0; });
    answers_.close();
  }
  // On the root, after close(): the fold of all values.
  const Total& total() const { return total_; }

 private:
  using Key = std::pair<std::uint64_t, std::uint64_t>;
  struct Submission {
    SegmentRange range;
    Value value;
  };
  struct Answer {
    Segment first;
    Total before;
  };

  static Key key_of(Segment segment) { return {segment.index, segment.part}; }

  void fold_in(int sender, const Submission& submission) {
    waiting_.emplace(key_of(submission.range.first), std::pair(sender, submission));
    while (const auto next = waiting_.extract(key_of(next_))) {
      const auto& [rank, ready] = next.mapped();
      answers_.send_note(rank, Answer{ready.range.first, total_});
      total_ = fold_(total_, ready.value, rank);
      next_ = ready.range.end;
    }
  }

  void learn(const Answer& answer) {
    known_.emplace(key_of(answer.first), answer.before);
    --unanswered_;
  }

  World& world_;
  Fold fold_;
  std::map<Key, Total> known_;
  std::size_t unanswered_ = 0;
  // On the root: the submissions that wait for an earlier one, with their ranks.
  std::map<Key, std::pair<int, Submission>> waiting_;
  Segment next_;
  Total total_;
  Channel submissions_;
  Channel answers_;
};

}  // namespace rankfold
