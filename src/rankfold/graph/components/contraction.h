// Finds connected components by contracting the graph in rounds. Neither links nor vertices need fit in
// memory.
//
// In a round, each rank takes its links in batches that fit in memory, and finds the components of each
// batch. Each of those becomes one vertex of the next round, and is named after one of its own vertices, its
// root. A sort then brings together the roots that each vertex was given. If it has several, they are linked
// in the next round. When no links are left, the answers go back through the rounds, with one join for each.
//
// A root is the first of its component in a random order, and two rounds share one order. After them, a
// vertex is left only if it comes first among some vertex and all of that one's neighbours. At most three
// quarters of the vertices are expected to do so, and so the rounds grow with the logarithm of the graph.
//
// A vertex is sorted once for each batch that has it, however many links it has. The joins spread a large
// component over the ranks.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "rankfold/graph/components/local_forest.h"
#include "rankfold/graph/components/saved_rounds.h"

namespace rankfold {

class Contraction {
 public:
  using Answer = std::function<void(std::uint64_t vertex, std::uint64_t least)>;

  Contraction(Context& context, SavedRounds& saved);

  // Any rank may add any link. None is needed if `saved` has a state.
  void add(std::uint64_t a, std::uint64_t b) { forest_->add({a, a}, {b, b}); }
  // Collective. Called once. Calls `answer` for each vertex, on some rank, with the least of its component.
  // Returns the number of rounds.
  std::uint64_t finish(const Answer& answer);

 private:
  void begin_round();
  void contract();
  void answer_last_round(const Answer& answer);

  Context& context_;
  SavedRounds& saved_;
  RoundState state_;
  std::unique_ptr<LocalForest> forest_;
};

}  // namespace rankfold
