// Records that do not fit in memory are exchanged in rounds. A round is a range of the records that fits, and
// it is divided, sent and sorted as if it were the whole. Records that fit make a single round.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/runtime/context.h"
#include "rankfold/shuffle/record_store.h"

namespace rankfold {

// Gives out what a RecordStore held, a round at a time. Ends ascend from call to call.
class RoundSource {
 public:
  // Empties the store. `samples` are of those records that will be sent.
  RoundSource(Context& context, RecordStore& store, std::vector<Sample> samples, Compared compared);
  ~RoundSource();

  std::vector<Sample> take_samples(const RangeEnd& end);
  // Calls take(framed records) until it has had all before `end`.
  void take_records(const RangeEnd& end, const std::function<void(std::string_view)>& take);

 private:
  friend class Rounds;

  Context& context_;
  Compared compared_;
  std::vector<Sample> samples_;  // The next is last.
  Lease samples_lease_;
  std::unique_ptr<Spool> pages_;
  std::unique_ptr<SortedRuns> runs_;  // May be null.
};

// The same on every rank.
class Rounds {
 public:
  // Collective. Divides the records of all sources together.
  Rounds(Context& context, std::initializer_list<RoundSource*> sources);

  // Where the current round starts, and where it ends.
  std::string_view start() const { return round_ == 0 ? std::string_view() : ends_[round_ - 1]; }
  RangeEnd end() const { return is_last() ? RangeEnd() : ends_[round_]; }
  bool is_last() const { return round_ == ends_.size(); }
  void advance() { ++round_; }
  // About how much of the whole comes before a bucket of the current round.
  double fraction_before(std::size_t bucket, std::size_t buckets) const;

 private:
  std::vector<std::string> ends_;
  std::size_t round_ = 0;
};

}  // namespace rankfold
