#include "rankfold/shuffle/sort/quantile_search.h"

#include <algorithm>
#include <iterator>

#include "rankfold/base/hash.h"

namespace rankfold {
namespace {

constexpr double kProbesPerTarget = 3;
// A step costs two collectives, so a search for few quantiles takes more probes and fewer steps.
constexpr double kFewestProbes = 1024;

}  // namespace

QuantileSearch::QuantileSearch(std::uint64_t total_weight, std::size_t parts, double slack)
    : total_weight_(total_weight),
      parts_(total_weight == 0 ? 1 : parts),
      tolerance_(
          static_cast<std::uint64_t>(slack * static_cast<double>(total_weight) / static_cast<double>(parts))),
      probes_{{"", 0, 0}} {}

template <class F>
void QuantileSearch::for_each_target(F f) const {
  std::size_t probe = 0;
  for (std::size_t part = 1; part < parts_; ++part) {
    const auto target = static_cast<std::uint64_t>(Uint128{total_weight_} * part / parts_);
    while (probe + 1 < probes_.size() && probes_[probe + 1].below <= target) ++probe;
    f(target, probe);
  }
}

std::vector<QuantileSearch::Gap> QuantileSearch::gaps() const {
  std::vector<double> targets_after(probes_.size());
  double targets = 0;
  for_each_target([&](std::uint64_t target, std::size_t probe) {
    if (target < probes_[probe].through + tolerance_) return;
    ++targets_after[probe];
    ++targets;
  });
  std::vector<Gap> gaps;
  for (std::size_t index = 0; index < probes_.size(); ++index) {
    if (targets_after[index] == 0) continue;
    const Probe* const next = index + 1 < probes_.size() ? &probes_[index + 1] : nullptr;
    const std::uint64_t weight = (next != nullptr ? next->below : total_weight_) - probes_[index].through;
    const double wanted = targets_after[index] * std::max(kProbesPerTarget, kFewestProbes / targets);
    Gap& gap = gaps.emplace_back(probes_[index].bytes, std::nullopt, wanted / static_cast<double>(weight));
    if (next != nullptr) gap.before = next->bytes;
  }
  return gaps;
}

std::vector<std::string> QuantileSearch::probes_from(std::vector<std::string> proposals) {
  // A sample may be empty, and that one lies in no gap.
  proposals.emplace_back();
  std::ranges::sort(proposals);
  proposals.erase(std::unique(proposals.begin(), proposals.end()), proposals.end());
  return proposals;
}

void QuantileSearch::learn(std::vector<std::string> probes, std::span<const std::uint64_t> weights) {
  const auto known = static_cast<std::ptrdiff_t>(probes_.size());
  probes_.front().through = weights[1];
  for (std::size_t index = 1; index < probes.size(); ++index)
    probes_.push_back({std::move(probes[index]), weights[2 * index], weights[(2 * index) + 1]});
  std::ranges::inplace_merge(probes_, probes_.begin() + known, {}, &Probe::below);

  // Only the probes on either side of a quantile are of further use.
  std::vector<bool> is_needed(probes_.size() + 1);
  is_needed[0] = true;
  for_each_target(
      [&](std::uint64_t /*target*/, std::size_t probe) { is_needed[probe] = is_needed[probe + 1] = true; });
  std::vector<Probe> needed;
  for (std::size_t index = 0; index < probes_.size(); ++index) {
    if (is_needed[index]) needed.push_back(std::move(probes_[index]));
  }
  probes_ = std::move(needed);
}

std::vector<Quantile> QuantileSearch::quantiles() const {
  std::vector<Quantile> quantiles;
  for_each_target([&](std::uint64_t /*target*/, std::size_t index) {
    const Probe& probe = probes_[index];
    quantiles.push_back({probe.bytes, probe.through - probe.below});
  });
  return quantiles;
}

SortedSamples::SortedSamples(std::vector<Sample> samples) {
  std::ranges::sort(samples, {}, &Sample::bytes);
  for (Sample& sample : samples) {
    if (!samples_.empty() && samples_.back().bytes == sample.bytes) {
      samples_.back().weight += sample.weight;
    } else {
      samples_.push_back(std::move(sample));
    }
  }
}

std::vector<std::string> SortedSamples::propose(std::span<const QuantileSearch::Gap> gaps,
                                                std::uint64_t seed) const {
  std::vector<std::string> proposals;
  std::uint64_t random = scramble(seed);
  auto gap = gaps.begin();
  for (const Sample& sample : samples_) {
    gap = std::partition_point(gap, gaps.end(), [&](const QuantileSearch::Gap& each) {
      return each.before && *each.before <= sample.bytes;
    });
    if (gap == gaps.end()) break;
    if (sample.bytes <= gap->after) continue;
    random = scramble(random);
    if (static_cast<double>(random) * 0x1p-64 < gap->probes_per_weight * static_cast<double>(sample.weight))
      proposals.push_back(sample.bytes);
  }
  return proposals;
}

std::vector<std::uint64_t> SortedSamples::weigh(std::span<const std::string> probes) const {
  std::vector<std::uint64_t> weights;
  std::uint64_t below = 0;
  auto next = samples_.begin();
  for (const std::string& probe : probes) {
    for (; next != samples_.end() && next->bytes < probe; ++next) below += next->weight;
    weights.push_back(below);
    weights.push_back(below + (next != samples_.end() && next->bytes == probe ? next->weight : 0));
  }
  return weights;
}

}  // namespace rankfold
