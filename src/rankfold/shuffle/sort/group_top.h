// The first few records of each group, without shuffling the others.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "rankfold/runtime/checkpoint/savable.h"
#include "rankfold/shuffle/sort/sieve.h"
#include "rankfold/shuffle/sort/sort.h"

namespace rankfold {

// A record's key is its group, and its value gives its order. Gives out the first `count` Records of each
// group, in order.
//
// Arrivals go through a Sieve a page at a time. Those that pass are *candidates*, and go through it again
// once it has seen more. What is then left is sorted as for a GroupStep.
class GroupTopStep final : public Step, public Savable {
 public:
  GroupTopStep(Context& context, std::uint64_t count);

  RecordStore& arrivals() { return arrivals_; }
  // While the input is open.
  const Sieve& sieve() const { return *sieve_; }

  void open(std::size_t input) override;
  void begin_segment(std::size_t /*input*/, Segment segment) override { arrivals_.begin_segment(segment); }
  void close(std::size_t input) override;
  void produce(Outlet& outlet) override;

  void set_journal(std::size_t /*input*/, Journal* journal) override { journal_ = journal; }
  void flush_journal(std::size_t /*input*/) override { sift_arrivals(); }
  void restore(std::size_t /*input*/, const Record& record) override;

 private:
  void sift_arrivals();
  void sift(std::string_view records, Journal* journal);
  void settle_candidates();

  std::uint64_t count_;
  RecordStore arrivals_;
  RecordStore candidates_;
  RecordStore settled_;
  std::unique_ptr<Sieve> sieve_;
  Journal* journal_ = nullptr;
  std::optional<SortedBuckets> buckets_;
};

}  // namespace rankfold
