// The distributed sample sort, and grouping, which stands on it.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/runtime/checkpoint/savable.h"
#include "rankfold/runtime/step.h"
#include "rankfold/shuffle/exchange.h"
#include "rankfold/shuffle/record_store.h"
#include "rankfold/shuffle/sort/rounds.h"
#include "rankfold/shuffle/sort/sorted_reader.h"
#include "rankfold/shuffle/sort/splitters.h"

namespace rankfold {

// As a limit: no limit.
inline constexpr std::uint64_t kAll = std::numeric_limits<std::uint64_t>::max();

// Moves the records of every rank's store into ordered buckets. Buckets are dealt to the ranks in turn, so
// that the ranks work on neighbouring stretches and the output can be written as it is made.
class SortedBuckets {
 public:
  enum class Ties : std::uint8_t { kMaySplit, kStayTogether };

  // Collective. Empties the store. Buckets that lie wholly past the first `limit` records may be left out.
  SortedBuckets(Context& context, RecordStore& store, Ties ties, std::uint64_t limit = kAll);

  // Collective. Calls f(bucket, its unsorted records, whether they are all the same) in a segment for each
  // own bucket.
  void for_each(Outlet& outlet, const std::function<void(std::size_t, std::unique_ptr<Spool>, bool)>& f);
  // Within f: how many records the limit still allows at the start of its bucket.
  std::uint64_t allowance(std::size_t bucket) const;

 private:
  void send_round();

  Context& context_;
  Compared compared_;
  std::uint64_t limit_;
  RoundSource source_;
  Rounds rounds_;

  // Of the current round.
  std::size_t first_bucket_ = 0;
  Splitters splitters_;
  std::optional<Exchange> exchange_;
  std::vector<std::uint64_t> records_before_{0};  // Each bucket, and the end. Counted only under a limit.
};

// A step whose one input goes into a RecordStore.
class StoringStep : public Step, public Savable {
 public:
  StoringStep(Context& context, std::string label) : Step(context, std::move(label)), store_(context.pool) {}

  RecordStore& store() { return store_; }

  void open(std::size_t input) override;
  void begin_segment(std::size_t /*input*/, Segment segment) override { store_.begin_segment(segment); }

  void set_journal(std::size_t /*input*/, Journal* journal) override { store_.journal = journal; }
  void restore(std::size_t /*input*/, const Record& record) override { store_.add_encoded(record); }

 private:
  RecordStore store_;
};

// Gives out the stored Records in order: the first `limit` of them.
class SortStep final : public StoringStep {
 public:
  SortStep(Context& context, std::string label, std::uint64_t limit = kAll)
      : StoringStep(context, std::move(label)), limit_(limit) {}

  void open(std::size_t input) override;
  void close(std::size_t input) override;
  void produce(Outlet& outlet) override;

 private:
  void prune();

  std::uint64_t limit_;
  std::string cutoff_;  // Once `limit_` records are known, the last of them.
  bool pruning_ = false;
  std::optional<SortedBuckets> buckets_;
};

// Gives out a SortedCursor* for each bucket. A key's records are all in one bucket, and stream through it.
class GroupStep final : public StoringStep {
 public:
  using StoringStep::StoringStep;

  bool shares_passes() const override { return false; }
  void close(std::size_t input) override;
  void produce(Outlet& outlet) override;

 private:
  std::optional<SortedBuckets> buckets_;
};

}  // namespace rankfold
