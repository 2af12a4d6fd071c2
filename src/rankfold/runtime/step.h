// A node of a job's plan: a source, or a step that takes in whole datasets before it gives anything out.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/base/segment.h"
#include "rankfold/runtime/context.h"
#include "rankfold/runtime/edge.h"
#include "rankfold/runtime/outlet.h"

namespace rankfold {

// Every function that the plan calls here is collective, but those about segments. A step that checkpoints
// can save also derives from Savable.
class Step {
 public:
  Step(Context& context, std::string label) : context_(context), label_(std::move(label)) {}
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  virtual ~Step() = default;

  const std::string& label() const { return label_; }
  std::vector<Edge>& inputs() { return inputs_; }
  void add_input(Edge edge) {
    is_reproducible_ = is_reproducible_ && edge.from->is_reproducible_;
    inputs_.push_back(std::move(edge));
  }
  // The edge by which `feeder` gets the items of this step, which is `self`. A step that only stands for work
  // on another's items gives an edge from that one instead.
  virtual Edge edge_to(std::shared_ptr<Step> self, std::unique_ptr<Feeder> feeder, const std::string& label) {
    return {std::move(self), std::move(feeder), label};
  }
  // Whether the items are the same in every run of the job, whatever its ranks. Only then are they saved.
  bool is_reproducible() const { return is_reproducible_; }
  void mark_irreproducible() { is_reproducible_ = false; }

  // Whether the segments, and the items in each, come in an order that does not depend on the ranks or the
  // budget.
  virtual bool is_ordered() const { return true; }
  // Whether the items can go to several steps in one pass.
  virtual bool shares_passes() const { return true; }
  // Whether produce() can be called again without the inputs being fed again.
  virtual bool keeps_data() const { return false; }

  // Taking in one input: open(), then its segments, then close().
  virtual bool can_open(std::size_t /*input*/) const { return true; }
  virtual void open(std::size_t /*input*/) {}
  virtual void begin_segment(std::size_t /*input*/, Segment /*segment*/) {}
  virtual void end_segment(std::size_t /*input*/, Segment /*segment*/) {}
  virtual void close(std::size_t /*input*/) {}
  // Whether it holds a segment until all earlier ones are in, so that the ranks should read close together.
  virtual bool waits_for_earlier_segments() const { return false; }
  // Lets it pause the reading, and end it early. Called only if no other step shares the pass.
  virtual void plan_rounds(ReadRounds& /*rounds*/) {}

  // Whether produce() passes Outlet::rounds() to read_blocks().
  virtual bool reads_in_rounds() const { return false; }
  // Gives out the result, once all inputs are closed.
  virtual void produce(Outlet& /*outlet*/) {}

 protected:
  Context& context() const { return context_; }

 private:
  Context& context_;
  std::string label_;
  std::vector<Edge> inputs_;
  bool is_reproducible_ = true;
};

}  // namespace rankfold
