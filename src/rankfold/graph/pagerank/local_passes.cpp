#include "rankfold/graph/pagerank/local_passes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "rankfold/graph/pagerank/sums.h"
#include "rankfold/graph/pagerank/vertex_loops.h"

namespace rankfold {
namespace {

// The ranks tell each other which blocks of this many vertices have a residual.
constexpr std::uint64_t kBusyBlock = std::uint64_t{1} << 16;
// The passes pay while at most one block in this many has.
constexpr std::uint64_t kBlocksPerBusyOne = 4;
// Any residual is under 2^62 of these.
constexpr double kLocalUnit = 0x1p-60;

// The summing groups of this rank that have a residual, by their first vertices.
class BusyGroups {
 public:
  explicit BusyGroups(const LinkMatrix& matrix)
      : matrix_(matrix),
        size_(summing_group(matrix.partition().vertices())),
        blocks_(divide_up(matrix.partition().vertices(), kBusyBlock)) {}

  const std::vector<std::size_t>& firsts() const { return firsts_; }
  std::size_t size_at(std::size_t first) const { return std::min(size_, matrix_.degrees().size() - first); }
  std::vector<std::size_t> take() { return std::exchange(firsts_, {}); }

  // `values` belong to whole groups from `first` on.
  template <class IsBusy>
  void add(std::size_t first, std::span<const double> values, IsBusy is_busy) {
    for (std::size_t at = 0; at < values.size(); at += size_) {
      if (std::ranges::any_of(values.subspan(at, size_at(first + at)), is_busy))
        firsts_.push_back(first + at);
    }
  }

  // Collective. Returns whether they are few.
  bool share() {
    std::ranges::fill(blocks_, 0);
    for (const std::size_t first : firsts_)
      blocks_[(matrix_.partition().owned().first + first) / kBusyBlock] = 1;
    matrix_.world().all_reduce(blocks_, World::Op::kMax);
    return std::reduce(blocks_.begin(), blocks_.end()) <= blocks_.size() / kBlocksPerBusyOne;
  }
  // As of share(), on any rank.
  bool may_be_among(VertexRange vertices) const {
    for (std::uint64_t block = vertices.first / kBusyBlock; block * kBusyBlock < vertices.end; ++block) {
      if (blocks_[block] != 0) return true;
    }
    return false;
  }

 private:
  const LinkMatrix& matrix_;
  std::size_t size_;
  std::vector<std::size_t> firsts_;
  std::vector<std::uint64_t> blocks_;
};

void scale_to_one(const LinkMatrix& matrix, std::span<const double> scores, std::span<double> scaled) {
  const std::size_t group = summing_group(matrix.partition().vertices());
  ExactSum sum;
  for (std::size_t first = 0; first < scores.size(); first += group)
    sum += lane_sum(std::min(group, scores.size() - first), [&](std::size_t i) { return scores[first + i]; });
  const double scale = 1 / sum_over_ranks(matrix.world(), {&sum, 1}).front();
  std::ranges::transform(scores, scaled.begin(), [scale](double score) { return score * scale; });
}

}  // namespace

bool LocalPasses::run(LinkMatrix& matrix, std::span<double> estimate, std::span<double> residual) const {
  // The next full pass meets the tolerance if it finds no more than a few times this.
  const double harmless = tolerance * (1 - damping) / 8;
  const double harmless_each = harmless / static_cast<double>(matrix.partition().vertices());
  BusyGroups busy(matrix);
  busy.add(0, residual, [&](double value) { return std::abs(value - teleported) > harmless_each; });
  if (!busy.share()) return false;
  for (const std::size_t first : busy.firsts()) {
    for (double& value : residual.subspan(first, busy.size_at(first))) value -= teleported;
  }

  const std::span<std::int64_t> shares = matrix.shares();
  std::ranges::fill(shares, 0);
  for (std::uint64_t pass = 0; pass < most_passes; ++pass) {
    const std::vector<std::size_t> sources = busy.take();
    ShareTotals totals;
    for (const std::size_t first : sources) {
      const std::span<double> step = residual.subspan(first, busy.size_at(first));
      round_to_shares(step, &matrix.degrees()[first], matrix.is_weighted(), kLocalUnit, &shares[first],
                      totals);
      for (std::size_t i = 0; i < step.size(); ++i) estimate[first + i] += step[i];
    }
    if (static_cast<double>(matrix.world().sum(totals.norm)) * kLocalUnit <= harmless) break;
    matrix.multiply_sparse([&](VertexRange vertices) { return busy.may_be_among(vertices); },
                           [&](std::size_t first, std::span<const double> sums) {
                             busy.add(first, sums, [](double sum) { return sum != 0; });
                             for (std::size_t i = 0; i < sums.size(); ++i)
                               residual[first + i] = damping * kLocalUnit * sums[i];
                           });
    if (!busy.share()) break;
    for (const std::size_t first : sources) std::ranges::fill(shares.subspan(first, busy.size_at(first)), 0);
  }
  scale_to_one(matrix, estimate, residual);
  return true;
}

}  // namespace rankfold
