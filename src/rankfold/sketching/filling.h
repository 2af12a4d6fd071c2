// The step in which each rank fills a sketch of its own.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "rankfold/runtime/checkpoint/journal.h"
#include "rankfold/runtime/checkpoint/savable.h"
#include "rankfold/runtime/plan.h"

namespace rankfold::detail {

// How a checkpoint keeps the sketches: as numbered parts, which may be merged on any rank in any order.
struct SketchSaving {
  // Collective. Calls save_part() for all that this rank holds.
  std::function<void(Journal&)> save;
  std::function<void(std::uint64_t number, std::string_view bytes)> merge;
};

inline void save_part(Journal& journal, std::uint64_t number, std::string_view bytes) {
  journal.add({bytes_of_one(number), bytes});
}

class FillStep final : public Step, public Savable {
 public:
  FillStep(Context& context, std::string label, SketchSaving saving)
      : Step(context, std::move(label)), saving_(std::move(saving)) {}

  SavedForm saved_form() const override { return SavedForm::kState; }
  // Version 1 has a reduction under the label of a Bloom filter's step.
  std::string saved_as(const std::string& label) const override { return "fill " + label; }
  void set_journal(std::size_t /*input*/, Journal* journal) override { journal_ = journal; }
  void flush_journal(std::size_t /*input*/) override { saving_.save(*journal_); }
  void restore(std::size_t /*input*/, const Record& record) override {
    saving_.merge(load<std::uint64_t>(record.key.data()), record.value);
  }

 private:
  SketchSaving saving_;
  Journal* journal_ = nullptr;
};

// Like records.for_each(add, label), but checkpoints keep what `add` has done.
template <class Records, class Add>
void fill_sketch(const Records& records, std::string label, Add add, SketchSaving saving) {
  auto step = std::make_shared<FillStep>(records.context(), std::move(label), std::move(saving));
  records.feed(*step, std::move(add));
  records.plan().run_now(std::move(step));
}

}  // namespace rankfold::detail
