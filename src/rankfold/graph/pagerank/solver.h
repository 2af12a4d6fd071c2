// PageRank by passes over a LinkMatrix, with a proven bound on the error after each.
//
// With damping d, teleport vector v, and S the link matrix in which vertices without links lead to v, the
// ranks solve x = (1 - d) v + d S x. The solver keeps an estimate x and its residual r = (1 - d) v + d S x -
// x. A pass adds a step z to x, and d S z - z to r. The step is rounded to integer shares first, on a scale
// that follows the residual down, so the links add up exactly and what rounding leaves stays in r. S keeps L1
// norms from growing, so the answer x + r is within |r| d / (1 - d) of the truth, whatever the steps were.
// The step z = r is one of the power method.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "rankfold/graph/pagerank/link_matrix.h"
#include "rankfold/graph/pagerank/mixing.h"

namespace rankfold {

class Solver {
 public:
  // With the vectors, all that a pass depends on. Norms are L1.
  struct Scalars {
    std::uint64_t passes = 0;
    double residual_norm = 1;
    double plain_residual_norm = 0;  // The most that plain steps would have left by now.
    double residual_rounding = 0;    // Bounds on the rounding errors that r and x have gathered.
    double estimate_rounding = 0;
    std::array<double, Mixing::kDepth> history_norms{};  // Each is at least that of what a step recorded.
  };

  enum class Steps : std::uint8_t { kPlain, kMixed };

  // Without the teleport vector.
  static std::size_t bytes_for_each_vertex(Steps steps);

  // `teleport` is this rank's part of v, or empty for the uniform vector. The start vector is v.
  Solver(LinkMatrix& matrix, double damping, Steps steps, Buffer teleport);

  // Starts from the uniform vector instead.
  void start_uniform();

  // Collective.
  void pass();
  // Collective. The first pass, for a solver that is to reach `tolerance`. It may use up to `most_passes`
  // local ones to find a better start.
  void first_pass(double tolerance, std::uint64_t most_passes);

  // On the L1 distance from the answer to the true scores, and the part of it that no pass can remove.
  double error_bound() const;
  double rounding_bound() const;

  // The state, for this rank's vertices. Before the first pass, residual() is the start vector and may be set
  // to any that sums to 1.
  Scalars& scalars() { return scalars_; }
  std::span<double> estimate() const { return estimate_.as<double>(); }
  std::span<double> residual() const { return residual_.as<double>(); }
  const std::optional<Mixing>& mixing() const { return mixing_; }

  // Ends the solver.
  Buffer take_answer();

 private:
  struct Step {
    double unit;  // Of a share.
    double norm;
    double dangling;  // The part of it that has no link to follow.
  };

  Mixing::Coefficients choose_step(double& norm_bound) const;
  Step take_step();
  double follow_links(const Step& step);
  void account_for(const Step& step, double residual_norm);

  LinkMatrix& matrix_;
  double damping_;
  double uniform_;
  double weight_rounding_ = 0;  // The most by which a vertex's fractions are off, together.
  std::size_t group_;
  Buffer teleport_;
  Buffer estimate_;
  Buffer residual_;
  std::optional<Mixing> mixing_;
  Scalars scalars_;
};

}  // namespace rankfold
