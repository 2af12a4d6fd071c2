// A node of a job's plan: a source, or a step that takes in whole datasets before it gives anything out.
// The narrow functions between two steps are fused into one Feeder.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rankfold/base/segment.h"
#include "rankfold/runtime/context.h"

namespace rankfold {

class Journal;
class Step;
struct ReadRounds;
struct Record;

// Runs the job's functions on a batch of items, and puts the results into a step.
class Feeder {
 public:
  virtual ~Feeder() = default;
  // The type of the items is agreed between the feeder and the step that they come from.
  virtual void consume(const void* items, std::size_t count) = 0;
  virtual void end_segment() = 0;
};

struct Edge {
  std::shared_ptr<Step> from;
  std::unique_ptr<Feeder> feeder;
  std::string label;  // The narrow functions, as "map, filter".
  bool is_fed = false;
  std::optional<std::uint64_t> journal_number = std::nullopt;  // Set if checkpoints save what passes here.
  bool is_needless = false;  // Set if a checkpoint holds what the step would make of it.
};

// What a step puts into its journal.
enum class SavedForm : std::uint8_t {
  kRecords,   // Each save adds those that are new.
  kSegments,  // Likewise, but inside segments, which are begun and ended again when they are restored.
  kState,     // Each save replaces the last.
};

inline std::string joined_labels(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + ", " + second;
}

// Where a step sends its items: to every step that reads it in this pass.
class Outlet {
 public:
  struct Reader {
    Step* step;
    std::size_t input;

    Edge& edge() const;
  };

  Outlet(Context& context, std::vector<Reader> readers, ReadRounds* rounds = nullptr)
      : context_(context), readers_(std::move(readers)), rounds_(rounds) {}

  // For read_blocks(), so that a checkpoint can be saved within the pass. May be null.
  ReadRounds* rounds() const { return rounds_; }

  // Whether a reader does: see Step.
  bool waits_for_earlier_segments() const;

  // `fraction` is about how much of the whole comes before the segment.
  void begin_segment(Segment segment, double fraction);
  // Also polls the world. The items need to last only for the call.
  template <class Item, std::size_t kExtent>
  void emit(std::span<Item, kExtent> items) {
    emit(static_cast<const void*>(items.data()), items.size());
  }
  void end_segment();

  // For a step that keeps its items to itself.
  void count(std::uint64_t items) { items_ += items; }
  std::uint64_t items() const { return items_; }

 private:
  void emit(const void* items, std::size_t count);

  Context& context_;
  std::vector<Reader> readers_;
  ReadRounds* rounds_;
  Segment segment_;
  std::uint64_t items_ = 0;
};

// Every function that the plan calls here is collective, but those about segments, and restore().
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

  // For checkpoints, while an input is open. A step that can be saved adds to the journal what it takes in,
  // at the latest in flush_journal(), and restore() takes such a record in again, on any rank.
  virtual bool can_save() const { return false; }
  virtual SavedForm saved_form() const { return SavedForm::kRecords; }
  // A journal is restored only to a step that gives the same name, and has the same labels before it.
  virtual std::string saved_as() const { return label_; }
  virtual void set_journal(std::size_t /*input*/, Journal* /*journal*/) {}
  virtual void flush_journal(std::size_t /*input*/) {}
  virtual void restore(std::size_t /*input*/, const Record& /*record*/) {}
  // Whether produce() passes Outlet::rounds() to read_blocks().
  virtual bool reads_in_rounds() const { return false; }

  // Gives out the result, once all inputs are closed.
  virtual void produce(Outlet& /*outlet*/) {}

 protected:
  Context& context() const { return context_; }
  // Whether an input comes straight from files. Otherwise it can be made again from a step that is saved.
  bool reads_files() const;

 private:
  Context& context_;
  std::string label_;
  std::vector<Edge> inputs_;
  bool is_reproducible_ = true;
};

}  // namespace rankfold
