// The solver's loops over a stretch of vertices, compiled for each instruction set. They are a pass's main
// cost where vertices have few links. Every set gives the same bits.
#pragma once

#include <cstdint>
#include <span>

namespace rankfold {

struct ShareTotals {
  std::uint64_t norm = 0;
  std::int64_t dangling = 0;
};

// Rounds `step` to whole shares, which it then holds exactly but for one rounding. Without weights each link
// carries a share; with them, or with no link, there is one share to divide.
void round_to_shares(std::span<double> step, const std::uint32_t* degrees, bool weighted, double unit,
                     std::int64_t* shares, ShareTotals& totals);

// Moves `step` from the residual to the estimate.
void apply_step(std::span<const double> step, double* estimate, double* residual);

// out += a * first + b * second.
void add_scaled_pair(std::span<double> out, double a, const float* first, double b, const float* second);

// `count` is rounded up to 16, and `left` is zero beyond it.
double dot_product(const float* left, const float* right, std::size_t count);

}  // namespace rankfold
