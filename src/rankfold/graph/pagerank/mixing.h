// Anderson mixing: chooses a step that is better than the residual itself, from what the last steps did.
//
// Only the speed of convergence depends on this file. The solver applies any step exactly and proves its
// bound from the residual alone, so the history can be kept in single precision.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "rankfold/base/memory.h"
#include "rankfold/comm/world.h"

namespace rankfold {

// Steps are numbered from 1; the start vector is step 0.
class Mixing {
 public:
  // Every kPeriod-th step is mixed from the last kDepth. The others are the residual, and so need not be
  // stored. Mixing more often costs more and converges no faster.
  static constexpr std::size_t kDepth = 8;
  static constexpr std::size_t kPeriod = 4;
  static constexpr std::size_t kVectors = kDepth + (kDepth / kPeriod);

  // Element i belongs to the step that was taken i + 1 steps ago.
  using Coefficients = std::array<double, kDepth>;

  Mixing(Memory& memory, std::size_t vertices)
      : vertices_(vertices), history_(memory, kVectors * vertices * sizeof(float)) {}

  static bool is_mixed(std::uint64_t step) { return step % kPeriod == 0; }

  std::span<float> vector(std::size_t index) const {
    return history_.as<float>().subspan(index * vertices_, vertices_);
  }
  // Where the solver records the residual before a step, and a mixed step itself.
  std::span<float> residual_before(std::uint64_t step) const { return vector(step % kDepth); }
  std::span<float> step_taken(std::uint64_t step) const {
    return is_mixed(step) ? vector(kDepth + (step % kDepth / kPeriod)) : residual_before(step);
  }

  // Collective. The combination of the last steps that would leave the least residual, in the norm that
  // weighs each vertex by one over its score. In that norm a plain step always contracts.
  Coefficients fit(World& world, std::uint64_t step, std::span<const double> residual, double residual_norm,
                   std::span<const double> scores, double least_score, std::size_t group) const;

  // Writes the step for the vertices from `first` on: a plain step from the point that fit() found.
  void mix(std::uint64_t step, const Coefficients& coefficients, std::size_t first,
           std::span<const double> residual, std::span<double> out) const;

 private:
  std::size_t vertices_;
  Buffer history_;
};

}  // namespace rankfold
