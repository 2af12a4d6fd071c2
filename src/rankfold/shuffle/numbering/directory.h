// The numbers of the records in each segment of an ordered dataset.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rankfold/runtime/checkpoint/savable.h"
#include "rankfold/shuffle/cache.h"
#include "rankfold/shuffle/numbering/spread_pages.h"

namespace rankfold {

// Each rank holds an equal share of it.
class RecordDirectory {
 public:
  struct Entry {
    std::uint64_t index = 0;  // Of the segment, as is `part`.
    std::uint64_t part = 0;
    std::uint64_t count = 0;
    std::uint64_t first = 0;  // How many records come before.
  };

  // Collective. `own` has the counts of this rank's segments.
  RecordDirectory(Context& context, const std::vector<Entry>& own);

  std::uint64_t count() const { return count_; }
  SpreadPages& pages() { return pages_; }
  // Nothing if the dataset has no such segment.
  static std::optional<Entry> find(SpreadPages::Fetcher& pages, Segment segment);

 private:
  SpreadPages pages_;
  std::uint64_t count_ = 0;
};

// Counts the records of each segment, and keeps none.
class RecordCounter final : public Step, public Savable {
 public:
  explicit RecordCounter(Context& context) : Step(context, "number"), lease_(context.memory) {}

  void add() { ++count_; }
  // Collective, once it has been fed.
  std::shared_ptr<RecordDirectory> directory() const;

  void end_segment(std::size_t input, Segment segment) override;
  void set_journal(std::size_t /*input*/, Journal* journal) override { journal_ = journal; }
  void restore(std::size_t input, const Record& record) override;

 private:
  void keep(const RecordDirectory::Entry& entry);

  std::uint64_t count_ = 0;
  std::vector<RecordDirectory::Entry> own_;
  Lease lease_;
  Journal* journal_ = nullptr;
};

// Keeps the records too.
class CountedCache final : public CacheStep {
 public:
  CountedCache(Context& context, std::string label) : CacheStep(context, std::move(label)) {}

  // Collective, once it has been fed.
  std::shared_ptr<RecordDirectory> directory();
};

}  // namespace rankfold
