#include "rankfold/graph/pagerank/vertex_loops.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rankfold/graph/pagerank/vertex_loops.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rankfold::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void round_all(double* __restrict step, std::size_t count, const std::uint32_t* __restrict degrees,
               bool weighted, double unit, std::int64_t* __restrict shares, ShareTotals& totals) {
  const double per_unit = 1 / unit;
  const std::uint32_t most_parts = weighted ? 1 : ~std::uint32_t{0};
  std::uint64_t norm = 0;
  std::int64_t dangling = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t degree = degrees[i];
    const std::uint32_t at_least_one = degree == 0 ? 1 : degree;
    const std::uint32_t parts = at_least_one < most_parts ? at_least_one : most_parts;
    const auto share = static_cast<std::int64_t>(step[i] * per_unit / parts);
    const std::int64_t whole = share * parts;
    shares[i] = share;
    step[i] = static_cast<double>(whole) * unit;
    norm += static_cast<std::uint64_t>(std::abs(whole));
    dangling += whole & -std::int64_t{degree == 0};
  }
  totals = {totals.norm + norm, totals.dangling + dangling};
}

void apply_all(const double* __restrict step, std::size_t count, double* __restrict estimate,
               double* __restrict residual) {
  for (std::size_t i = 0; i < count; ++i) {
    estimate[i] += step[i];
    residual[i] -= step[i];
  }
}

void add_all(double* __restrict out, std::size_t count, double a, const float* first, double b,
             const float* second) {
  for (std::size_t i = 0; i < count; ++i) out[i] += (a * first[i]) + (b * second[i]);
}

// Sixteen sums, whatever the width of the vectors.
double dot(const float* left, const float* right, std::size_t count) {
  std::array<float, 16> sums{};
  const hn::CappedTag<float, sums.size()> tag;
  for (std::size_t lane = 0; lane < sums.size(); lane += hn::Lanes(tag)) {
    auto sum = hn::Zero(tag);
    for (std::size_t i = 0; i < count; i += sums.size())
      sum = hn::Add(sum, hn::Mul(hn::LoadU(tag, left + i + lane), hn::LoadU(tag, right + i + lane)));
    hn::StoreU(sum, tag, &sums[lane]);
  }
  std::array<float, 4> four{};
  for (std::size_t i = 0; i < four.size(); ++i)
    four[i] = (sums[i] + sums[i + 4]) + (sums[i + 8] + sums[i + 12]);
  return (four[0] + four[1]) + (four[2] + four[3]);
}

}  // namespace
}  // namespace rankfold::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rankfold {

HWY_EXPORT(round_all);
HWY_EXPORT(apply_all);
HWY_EXPORT(add_all);
HWY_EXPORT(dot);

void round_to_shares(std::span<double> step, const std::uint32_t* degrees, bool weighted, double unit,
                     std::int64_t* shares, ShareTotals& totals) {
  HWY_DYNAMIC_DISPATCH(round_all)(step.data(), step.size(), degrees, weighted, unit, shares, totals);
}

void apply_step(std::span<const double> step, double* estimate, double* residual) {
  HWY_DYNAMIC_DISPATCH(apply_all)(step.data(), step.size(), estimate, residual);
}

void add_scaled_pair(std::span<double> out, double a, const float* first, double b, const float* second) {
  HWY_DYNAMIC_DISPATCH(add_all)(out.data(), out.size(), a, first, b, second);
}

double dot_product(const float* left, const float* right, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(dot)(left, right, count);
}

}  // namespace rankfold
#endif
