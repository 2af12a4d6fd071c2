// Keeps datasets where they were made, to be read any number of times.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rankfold/runtime/checkpoint/savable.h"
#include "rankfold/runtime/step.h"
#include "rankfold/shuffle/record_store.h"

namespace rankfold {

// Gives out the stored Records, which have no key or position: those of its first input, then the next.
class CacheStep : public Step, public Savable {
 public:
  CacheStep(Context& context, std::string label, bool is_ordered = true)
      : Step(context, std::move(label)), store_(context.pool), is_ordered_(is_ordered) {}

  RecordStore& store() { return store_; }

  bool is_ordered() const override { return is_ordered_; }
  bool keeps_data() const override { return true; }
  bool can_open(std::size_t input) const override { return input == closed_inputs_; }
  void open(std::size_t input) override;
  void begin_segment(std::size_t input, Segment segment) override;
  void end_segment(std::size_t input, Segment segment) override;
  void close(std::size_t input) override;
  void produce(Outlet& outlet) override;

  SavedForm saved_form() const override { return SavedForm::kSegments; }
  void set_journal(std::size_t /*input*/, Journal* journal) override { store_.journal = journal; }
  void restore(std::size_t /*input*/, const Record& record) override { store_.add_encoded(record); }

  // Collective. Every rank's framed records, in order, and then kPadding bytes. For small datasets.
  std::string collect();

 protected:
  struct Stretch {
    Segment segment;
    std::uint64_t bytes;
    std::uint64_t records;  // So many are given out, which may be fewer than the bytes hold.
    bool is_dropped = false;
  };

  std::vector<Stretch>& stretches() { return stretches_; }

 private:
  // For each stretch, calls begin(stretch), take(framed records) as often as needed, and end().
  template <class Begin, class Take, class End>
  void replay(Begin begin, Take take, End end);

  RecordStore store_;
  bool is_ordered_;
  std::vector<Stretch> stretches_;
  std::uint64_t bytes_ended_ = 0;
  std::uint64_t records_ended_ = 0;
  std::size_t closed_inputs_ = 0;
  std::uint64_t segments_ = 0;  // Of the closed inputs.
};

}  // namespace rankfold
