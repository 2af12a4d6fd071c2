#include "rankfold/graph/pagerank/solver.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "rankfold/graph/pagerank/local_passes.h"
#include "rankfold/graph/pagerank/sums.h"
#include "rankfold/graph/pagerank/vertex_loops.h"

namespace rankfold {
namespace {

constexpr double kRoundoff = 0x1p-53;
// Covers the rounding of the norms, and of the bounds themselves.
constexpr double kSlack = 1 + 1e-9;
// Keeps the unit of a share a normal number, and covers what single precision loses near zero.
constexpr double kSmallestNorm = 1e-30;
// Mixing pauses while the residual is this many times what plain steps would have left.
constexpr double kMostLag = 2;
constexpr double kLargestCoefficient = 1e6;

void record(std::span<const double> values, std::span<float> history, std::size_t first) {
  std::ranges::transform(values, history.data() + first,
                         [](double value) { return static_cast<float>(value); });
}

}  // namespace

std::size_t Solver::bytes_for_each_vertex(Steps steps) {
  return (2 * sizeof(double)) + (steps == Steps::kMixed ? Mixing::kVectors * sizeof(float) : 0);
}

Solver::Solver(LinkMatrix& matrix, double damping, Steps steps, Buffer teleport)
    : matrix_(matrix),
      damping_(damping),
      uniform_(1 / static_cast<double>(matrix.partition().vertices())),
      group_(summing_group(matrix.partition().vertices())),
      teleport_(std::move(teleport)),
      estimate_(matrix.pool().memory(), matrix.degrees().size() * sizeof(double)),
      residual_(matrix.pool().memory(), estimate_.size()) {
  if (steps == Steps::kMixed) mixing_.emplace(matrix.pool().memory(), matrix.degrees().size());
  if (teleport_.size() > 0) {
    std::ranges::copy(teleport_.as<double>(), residual().begin());
  } else {
    start_uniform();
  }
  if (matrix.is_weighted()) {
    const std::uint64_t degree =
        matrix.world().max(matrix.degrees().empty() ? 0 : std::ranges::max(matrix.degrees()));
    weight_rounding_ = (6 * kRoundoff) + (static_cast<double>(degree) * 0x1p-60);
  }
}

void Solver::start_uniform() { std::ranges::fill(residual(), uniform_); }

void Solver::pass() {
  const Step step = take_step();
  account_for(step, follow_links(step));
}

void Solver::first_pass(double tolerance, std::uint64_t most_passes) {
  const Step step = take_step();
  account_for(step, follow_links(step));
  const LocalPasses local{damping_, damping_ * step.dangling * uniform_, tolerance, most_passes};
  if (matrix_.world().any(teleport_.size() > 0) || error_bound() <= tolerance ||
      !local.run(matrix_, estimate(), residual()))
    return;
  std::ranges::fill(estimate(), 0);
  scalars_ = {};
  pass();
}

// All coefficients are zero for a plain step. Raises `norm_bound` from the residual's norm to the step's.
Mixing::Coefficients Solver::choose_step(double& norm_bound) const {
  const std::uint64_t number = scalars_.passes;
  if (!mixing_ || number == 0 || !Mixing::is_mixed(number) ||
      scalars_.residual_norm > kMostLag * scalars_.plain_residual_norm) {
    return {};
  }
  const Mixing::Coefficients coefficients = mixing_->fit(matrix_.world(), number, residual(), norm_bound,
                                                         estimate(), (1 - damping_) * uniform_, group_);
  if (!std::ranges::all_of(coefficients, [](double value) { return std::abs(value) < kLargestCoefficient; }))
    return {};
  const double largest = std::max(norm_bound, std::ranges::max(scalars_.history_norms));
  for (const double coefficient : coefficients) norm_bound += 3 * std::abs(coefficient) * largest;
  return coefficients;
}

Solver::Step Solver::take_step() {
  const std::uint64_t number = scalars_.passes;
  double norm_bound = std::max(scalars_.residual_norm, kSmallestNorm);
  const Mixing::Coefficients coefficients = choose_step(norm_bound);
  const bool is_plain = coefficients == Mixing::Coefficients{};
  // The step is then under 2^62 units, which leaves a bit for the rounding of its bound.
  const double unit = std::ldexp(1.0, std::ilogb(norm_bound) - 61);

  const std::span<std::int64_t> shares = matrix_.shares();
  ShareTotals totals;
  std::array<double, kLargestSummingGroup> buffer{};
  for (std::size_t first = 0; first < shares.size(); first += buffer.size()) {
    const std::span<double> step = std::span(buffer).first(std::min(buffer.size(), shares.size() - first));
    const std::span<double> x = estimate().subspan(first, step.size());
    const std::span<double> r = residual().subspan(first, step.size());
    if (is_plain) {
      std::ranges::copy(r, step.begin());
    } else {
      mixing_->mix(number, coefficients, first, residual(), step);
    }
    round_to_shares(step, matrix_.degrees().data() + first, matrix_.is_weighted(), unit,
                    shares.data() + first, totals);
    if (number == 0) {
      // The residual of x = 0 is (1 - d) v, which follow_links() adds.
      std::ranges::fill(r, 0);
    } else if (mixing_) {
      record(r, mixing_->residual_before(number), first);
      if (Mixing::is_mixed(number)) record(step, mixing_->step_taken(number), first);
    }
    apply_step(step, x.data(), r.data());
  }
  std::array<std::uint64_t, 2> sums{totals.norm, static_cast<std::uint64_t>(totals.dangling)};
  matrix_.world().all_reduce(sums, World::Op::kSum);
  return {unit, static_cast<double>(sums[0]) * unit,
          static_cast<double>(static_cast<std::int64_t>(sums[1])) * unit};
}

// Returns the norm of the new residual.
double Solver::follow_links(const Step& step) {
  const double scale = damping_ * step.unit;
  const double teleported = (damping_ * step.dangling) + (scalars_.passes == 0 ? 1 - damping_ : 0);
  const double for_each_vertex = teleported * uniform_;
  const std::span<const double> teleport = teleport_.as<double>();
  ExactSum norm;
  matrix_.multiply([&](std::size_t first, std::span<const double> sums) {
    double* const r = residual().data() + first;
    if (teleport.empty()) {
      for (std::size_t i = 0; i < sums.size(); ++i) r[i] += (scale * sums[i]) + for_each_vertex;
    } else {
      for (std::size_t i = 0; i < sums.size(); ++i)
        r[i] += (scale * sums[i]) + (teleported * teleport[first + i]);
    }
    for (std::size_t start = 0; start < sums.size(); start += group_) {
      norm += lane_sum(std::min(group_, sums.size() - start),
                       [&](std::size_t i) { return std::abs(r[start + i]); });
    }
  });
  return sum_over_ranks(matrix_.world(), {&norm, 1}).front();
}

// On its way into r, any part of the step is rounded at most ten times, the teleport vector's own rounding
// included. r is rounded once before that and once after, and x once.
void Solver::account_for(const Step& step, double residual_norm) {
  Scalars& s = scalars_;
  const double moved = step.norm + (s.passes == 0 ? 1 - damping_ : 0);
  s.residual_rounding +=
      (kRoundoff * ((10 * moved) + s.residual_norm + residual_norm)) + (weight_rounding_ * step.norm);
  const double estimate_norm =
      1 + ((residual_norm + s.residual_rounding) / (1 - damping_)) + s.estimate_rounding;
  s.estimate_rounding += kRoundoff * estimate_norm;
  s.history_norms[s.passes % Mixing::kDepth] = std::max(step.norm, s.residual_norm);
  s.plain_residual_norm = s.passes == 0 ? residual_norm : s.plain_residual_norm * damping_;
  s.residual_norm = residual_norm;
  ++s.passes;
}

double Solver::rounding_bound() const {
  // The answer is rounded once more, and may be scaled.
  return kSlack *
         ((scalars_.residual_rounding / (1 - damping_)) + scalars_.estimate_rounding + (2 * kRoundoff));
}

double Solver::error_bound() const {
  if (scalars_.passes == 0) return 2;
  return (kSlack * scalars_.residual_norm * damping_ / (1 - damping_)) + rounding_bound();
}

Buffer Solver::take_answer() {
  const std::span<double> x = estimate();
  const std::span<const double> r = residual();
  // No true score is negative, so this can only help.
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = std::max(0.0, x[i] + r[i]);
  return std::move(estimate_);
}

}  // namespace rankfold
