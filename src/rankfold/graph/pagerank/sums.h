// Floating-point sums over all vertices that are the same at any rank count: a fixed order of additions
// within each summing group, and exact addition of the groups.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "rankfold/base/exact_sum.h"
#include "rankfold/comm/world.h"

namespace rankfold {

// The sum of term(0) .. term(count - 1), in lanes that the compiler can keep in vectors.
template <class Term>
double lane_sum(std::size_t count, Term term) {
  constexpr std::size_t kLanes = 8;
  std::array<double, kLanes> lanes{};
  std::size_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) lanes[lane] += term(i + lane);
  }
  double sum = 0;
  for (; i < count; ++i) sum += term(i);
  for (const double lane : lanes) sum += lane;
  return sum;
}

// Collective. Each sum's value over all ranks.
std::vector<double> sum_over_ranks(World& world, std::span<const ExactSum> sums);

}  // namespace rankfold
