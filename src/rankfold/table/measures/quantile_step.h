// The exact quantiles of each key's values.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "rankfold/runtime/checkpoint/savable.h"
#include "rankfold/shuffle/sort/sort.h"
#include "rankfold/table/measures/group_quantiles.h"
#include "rankfold/table/measures/value_gatherer.h"

namespace rankfold {

// A group is the values of one column and key. Most go whole to one rank. One that would be much of a rank's
// share is hot: its values stay where they were read, and all ranks search them together.
//
// Gives out Records of a key and a PartialTotal, one for each quantile.
class QuantileStep final : public Step, public Savable {
 public:
  QuantileStep(Context& context, std::shared_ptr<const MeasureLayout> layout)
      : Step(context, "quantiles by key"), layout_(std::move(layout)), store_(context.pool) {}

  // As in AggregateStep. The inputs are rows' terms.
  void add(std::span<KeyedBytes> batch) { gatherer_->add(batch); }
  void add_to_states(Folder::Updates adds) { gatherer_->add_to_states(adds); }
  const KeyTable& table() const { return gatherer_->table(); }

  bool is_ordered() const override { return false; }
  void open(std::size_t input) override;
  void close(std::size_t input) override;
  void produce(Outlet& outlet) override;

  void set_journal(std::size_t /*input*/, Journal* journal) override { store_.journal = journal; }
  void flush_journal(std::size_t /*input*/) override { gatherer_->flush(); }
  void restore(std::size_t /*input*/, const Record& record) override { store_.add_encoded(record); }

 private:
  struct HotGroup {
    std::unique_ptr<OrdinalList> values;
    std::uint64_t count = 0;
    Neighbours neighbours{};
  };

  void find_hot_groups();
  void take_out_hot_groups();
  void search_hot_groups();

  std::shared_ptr<const MeasureLayout> layout_;
  RecordStore store_;
  std::optional<ValueGatherer> gatherer_;
  std::map<std::string, HotGroup, std::less<>> hot_;  // By their keys in the store.
  std::optional<RecordStore> others_;                 // Only if there are hot ones.
  std::optional<SortedBuckets> buckets_;
};

}  // namespace rankfold
