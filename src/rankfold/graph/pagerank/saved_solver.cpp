#include "rankfold/graph/pagerank/saved_solver.h"

#include <string>

namespace rankfold {
namespace {

// Calls scalar(name, value) and vector(name, values) for each part of the state.
template <class Scalar, class Vector>
void for_each_part(Solver& solver, Scalar scalar, Vector vector) {
  Solver::Scalars& scalars = solver.scalars();
  scalar("iteration", scalars.passes);
  scalar("residual_norm", scalars.residual_norm);
  scalar("plain_residual_norm", scalars.plain_residual_norm);
  scalar("residual_rounding", scalars.residual_rounding);
  scalar("estimate_rounding", scalars.estimate_rounding);
  vector("estimate", solver.estimate());
  vector("residual", solver.residual());
  const std::optional<Mixing>& mixing = solver.mixing();
  if (!mixing) return;
  for (std::size_t i = 0; i < Mixing::kDepth; ++i)
    scalar("history_norm_" + std::to_string(i), scalars.history_norms[i]);
  for (std::size_t i = 0; i < Mixing::kVectors; ++i)
    vector("history_" + std::to_string(i), mixing->vector(i));
}

}  // namespace

void save_solver(CheckpointWriter& writer, const Partition& partition, Solver& solver) {
  writer.set("error_bound", solver.error_bound());
  for_each_part(
      solver, [&](const std::string& name, auto value) { writer.set(name, value); },
      [&]<class T>(const std::string& name, std::span<T> values) {
        writer.array<T>(name, partition.vertices()).write(partition.owned().first, values);
      });
}

void load_solver(const Hdf5File& file, const Partition& partition, Solver& solver) {
  for_each_part(
      solver, [&]<class T>(const std::string& name, T& value) { value = file.attribute<T>(name); },
      [&](const std::string& name, auto values) {
        file.dataset(name).read(partition.owned().first, values);
      });
}

}  // namespace rankfold
