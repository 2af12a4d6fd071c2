// Runs a solver until its answer is good enough, saving on the way.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "rankfold/graph/pagerank/solver.h"
#include "rankfold/runtime/checkpoint/coordinator.h"

namespace rankfold {

struct StoppingRule {
  double tolerance;
  std::uint64_t max_iterations;
  std::optional<std::uint64_t> iterations;  // Exactly so many, whatever the error.
};

struct IterationHooks {
  Coordinator* checkpoint = nullptr;
  std::function<void()> save;
  // Gets the fraction of this run's passes that is done, as far as that can be foreseen.
  std::function<void(double)> progress;
};

// Collective. Throws if the tolerance is not reached.
void iterate(Solver& solver, const StoppingRule& rule, const IterationHooks& hooks);

}  // namespace rankfold
