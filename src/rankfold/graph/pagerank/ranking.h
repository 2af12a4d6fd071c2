// One run of PageRank, from links to named scores, with its checkpoints.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "rankfold/graph/build/vertex_names.h"
#include "rankfold/graph/graph_input.h"
#include "rankfold/graph/pagerank/link_matrix.h"
#include "rankfold/graph/pagerank/pagerank_options.h"
#include "rankfold/graph/pagerank/solver.h"
#include "rankfold/runtime/checkpoint/coordinator.h"
#include "rankfold/runtime/context.h"

namespace rankfold {

using ScoredVertex = std::pair<std::string_view, double>;

// All functions are collective but collector(), and are called in the order given here.
class Ranking {
 public:
  // Without `input`, the caller adds the links to collector(). Throws UsageError.
  Ranking(Context& context, PageRankOptions options, std::optional<GraphInput> input);

  // Opens the ranking's part of the checkpoint, if there is one. `first` is the step that reads the links or
  // takes them in. It is not fed if the graph is saved.
  void enrol(Step& first);
  // Reads the input, unless a checkpoint has the graph. Returns how many links this rank read.
  std::uint64_t read();
  LinkCollector& collector() { return *collector_; }
  // Both return this rank's share of the work: its links, and those times the passes.
  std::uint64_t build();
  std::uint64_t solve();
  // This rank's part of the result, some at a time.
  void for_each(const std::function<void(std::span<const ScoredVertex>)>& f);

 private:
  JobIdentity identity() const;
  Solver make_solver();
  void save(Solver& solver);

  Context& context_;
  PageRankOptions options_;
  std::optional<GraphInput> input_;
  std::shared_ptr<const Inputs> vertices_;
  std::shared_ptr<const Inputs> personalize_;
  std::shared_ptr<const Inputs> start_;

  Coordinator* coordinator_ = nullptr;  // Null without a checkpoint.
  Coordinator::LoopFiles files_;
  std::optional<Hdf5File> saved_solver_;
  std::optional<Hdf5File> saved_graph_;
  bool is_graph_saved_ = false;

  std::unique_ptr<LinkCollector> collector_;
  VertexNames names_;
  std::optional<LinkMatrix> matrix_;
  Buffer scores_;  // Of the vertices whose names this rank has.
};

}  // namespace rankfold
