// The step behind least_of_components().
#pragma once

#include <cstdint>
#include <memory>

#include "rankfold/runtime/checkpoint/savable.h"
#include "rankfold/runtime/step.h"
#include "rankfold/shuffle/record_store.h"

namespace rankfold {

class Contraction;
class SavedRounds;

// Takes in links. Gives out a Record for each vertex, whose fields are the vertex and the least of its
// component.
class LeastStep final : public Step, public Savable {
 public:
  explicit LeastStep(Context& context);
  ~LeastStep() override;

  // Collective. Called once the step has its input.
  void enrol();
  void add(std::uint64_t a, std::uint64_t b);

  bool is_ordered() const override { return false; }
  bool keeps_data() const override { return true; }
  void open(std::size_t input) override;
  void produce(Outlet& outlet) override;

  void set_journal(std::size_t /*input*/, Journal* journal) override { journal_ = journal; }
  void restore(std::size_t input, const Record& record) override;

 private:
  std::unique_ptr<SavedRounds> saved_;
  std::unique_ptr<Contraction> contraction_;
  RecordStore answers_;
  Journal* journal_ = nullptr;
};

}  // namespace rankfold
