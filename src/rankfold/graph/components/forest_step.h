// Takes in a graph's links, and keeps only enough of them to tell what is connected. A checkpoint saves those
// while they are read.
#pragma once

#include <memory>
#include <string>

#include "rankfold/graph/graph_steps.h"
#include "rankfold/runtime/checkpoint/savable.h"

namespace rankfold {

class DenseForest;

class ForestStep final : public LinkStep, public Savable {
 public:
  ForestStep(Context& context, const EdgeOptions& edges, Origin origin);
  ~ForestStep() override;

  LinkReceiver& receiver() override;
  // Valid once the step is open, and until take_links().
  DenseForest& forest();
  LinkSupply take_links() override;

  void open(std::size_t input) override;
  std::string saved_as(const std::string& label) const override;
  void set_journal(std::size_t input, Journal* journal) override;
  void flush_journal(std::size_t /*input*/) override { flush(); }
  void restore(std::size_t input, const Record& record) override;

 private:
  std::unique_ptr<DenseForest> forest_;
};

}  // namespace rankfold
