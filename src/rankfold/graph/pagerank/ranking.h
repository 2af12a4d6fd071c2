// One run of PageRank, from links to named scores, with its checkpoints.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "rankfold/graph/graph_source.h"
#include "rankfold/graph/pagerank/link_matrix.h"
#include "rankfold/graph/pagerank/pagerank_options.h"
#include "rankfold/graph/pagerank/solver.h"
#include "rankfold/runtime/checkpoint/coordinator.h"
#include "rankfold/runtime/context.h"

namespace rankfold {

using ScoredVertex = std::pair<std::string_view, double>;

// All functions are collective, and are called in the order given here.
class Ranking {
 public:
  // Throws UsageError.
  Ranking(Context& context, PageRankOptions options, std::shared_ptr<GraphSource> graph);

  // Opens the ranking's part of the checkpoint, if there is one. The graph's step runs after this, and reads
  // nothing if the graph is saved.
  void enrol();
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
  std::shared_ptr<GraphSource> graph_;
  VertexNames& names_;
  std::shared_ptr<const Inputs> personalize_;
  std::shared_ptr<const Inputs> start_;

  Coordinator* coordinator_ = nullptr;  // Null without a checkpoint.
  Coordinator::LoopFiles files_;
  std::optional<Hdf5File> saved_solver_;
  std::optional<Hdf5File> saved_graph_;
  bool is_graph_saved_ = false;

  std::optional<LinkMatrix> matrix_;
  Buffer scores_;  // Of the vertices whose names this rank has.
};

}  // namespace rankfold
