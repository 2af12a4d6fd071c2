#include "rankfold/graph/pagerank/mixing.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "rankfold/base/bytes.h"
#include "rankfold/graph/build/partition.h"
#include "rankfold/graph/pagerank/sums.h"
#include "rankfold/graph/pagerank/vertex_loops.h"

namespace rankfold {
namespace {

constexpr std::size_t kDepth = Mixing::kDepth;

using Stretch = std::array<float, kLargestSummingGroup>;

std::size_t known_steps(std::uint64_t step) { return std::min<std::uint64_t>(kDepth, step - 1); }

// `products` is the lower triangle of the Gram matrix of the steps' effects, row by row, and then their
// products with the residual. Elimination passes over a step whose effect newer ones already explain.
Mixing::Coefficients least_squares(std::span<const double> products, std::size_t depth) {
  constexpr double kNoise = 1e-6;
  std::array<std::array<double, kDepth>, kDepth + 1> matrix{};
  Mixing::Coefficients lengths{};
  for (std::size_t row = 0, next = 0; row <= depth; ++row) {
    for (std::size_t column = 0; column < std::min(row + 1, depth); ++column)
      matrix[row][column] = products[next++];
    if (row < depth) lengths[row] = matrix[row][row];
  }
  const auto is_new = [&](std::size_t step) { return matrix[step][step] > kNoise * lengths[step]; };
  for (std::size_t pivot = 0; pivot < depth; ++pivot) {
    if (!is_new(pivot)) continue;
    for (std::size_t row = pivot + 1; row <= depth; ++row) {
      for (std::size_t column = pivot + 1; column < std::min(row + 1, depth); ++column) {
        matrix[row][column] -= matrix[row][pivot] / matrix[pivot][pivot] * matrix[column][pivot];
      }
    }
  }
  Mixing::Coefficients coefficients{};
  for (std::size_t step = depth; step-- > 0;) {
    if (!is_new(step)) continue;
    double rest = matrix[depth][step];
    for (std::size_t later = step + 1; later < depth; ++later)
      rest -= matrix[later][step] * coefficients[later];
    coefficients[step] = rest / matrix[step][step];
  }
  return coefficients;
}

}  // namespace

Mixing::Coefficients Mixing::fit(World& world, std::uint64_t step, std::span<const double> residual,
                                 double residual_norm, std::span<const double> scores, double least_score,
                                 std::size_t group) const {
  const std::size_t depth = known_steps(step);
  std::vector<ExactSum> products(depth * (depth + 3) / 2);
  // A step's effect is what it took from the residual. The row after the effects is the residual.
  std::array<Stretch, kDepth + 1> rows{};
  Stretch weights{};
  Stretch weighted{};
  // Keeps the products well inside the range of a float.
  const auto scale = static_cast<float>(1 / residual_norm);
  for (std::size_t first = 0; first < vertices_; first += group) {
    const std::size_t count = std::min(group, vertices_ - first);
    if (count < group) weighted = {};
    for (std::size_t i = 0; i < count; ++i) {
      weights[i] = 1 / (std::abs(static_cast<float>(scores[first + i])) + static_cast<float>(least_score));
      rows[depth][i] = static_cast<float>(residual[first + i]);
    }
    const float* after = rows[depth].data();
    for (std::size_t age = 0; age < depth; ++age) {
      const float* const before = residual_before(step - 1 - age).data() + first;
      for (std::size_t i = 0; i < count; ++i) rows[age][i] = (before[i] - after[i]) * scale;
      after = before;
    }
    for (std::size_t i = 0; i < count; ++i) rows[depth][i] *= scale;
    for (std::size_t row = 0, next = 0; row <= depth; ++row) {
      for (std::size_t i = 0; i < count; ++i) weighted[i] = rows[row][i] * weights[i];
      for (std::size_t column = 0; column < std::min(row + 1, depth); ++column) {
        products[next++] += dot_product(weighted.data(), rows[column].data(), count);
      }
    }
  }
  return least_squares(sum_over_ranks(world, products), depth);
}

// Each step in the combination adds what it passed on along the links: itself, less its effect.
void Mixing::mix(std::uint64_t step, const Coefficients& coefficients, std::size_t first,
                 std::span<const double> residual, std::span<double> out) const {
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = (1 + coefficients[0]) * residual[first + i];
  for (std::size_t age = 0; age < known_steps(step); ++age) {
    const float* const taken = step_taken(step - 1 - age).data() + first;
    const float* const before = residual_before(step - 1 - age).data() + first;
    const double own = coefficients[age];
    const double of_residual = (age + 1 < kDepth ? coefficients[age + 1] : 0) - own;
    add_scaled_pair(out, own, taken, of_residual, before);
  }
}

}  // namespace rankfold
