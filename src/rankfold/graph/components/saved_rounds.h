// The file in which a checkpoint keeps a contraction between two rounds. Any rank may load any of its
// records.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "rankfold/runtime/step.h"
#include "rankfold/shuffle/record_store.h"

namespace rankfold {

// All that a contraction holds between two rounds.
struct RoundState {
  explicit RoundState(PagePool& pool) : pending(std::make_unique<RecordStore>(pool)) {}

  std::uint64_t rounds = 0;  // Of contracting, so far.
  bool is_contracted = false;
  // For each round that has no answers yet, a record for each vertex. The key is one of its roots, and the
  // value is the vertex and that root's least.
  std::deque<RecordStore> unanswered;
  // What the last forest gave, to be sorted. Once the graph is contracted, it has the answers for the round
  // after the last unanswered one, by vertex.
  std::unique_ptr<RecordStore> pending;
};

// It does nothing without --checkpoint. All functions that are not const are collective.
class SavedRounds {
 public:
  // `links` is the step that has the graph, which also depends on `options`.
  SavedRounds(Context& context, Step& links, std::vector<std::string> options);
  ~SavedRounds();

  bool has_state() const;
  // Replaces `state` with the one that was saved.
  void load(RoundState& state);
  // Saves it if it is time, and stops the job on a signal.
  void between_rounds(RoundState& state);

 private:
  struct Files;

  Context& context_;
  std::unique_ptr<Files> files_;
};

}  // namespace rankfold
