// Finds the strings that divide all ranks' samples into parts of equal weight, without gathering the samples.
//
// The search goes in steps. The ranks propose a few of their samples as probes, and add up how much weight
// lies below each probe. The next probes come only from the gaps that still hold a quantile. So a rank sees a
// few probes for each part, however many ranks and samples there are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/shuffle/sort/sample.h"

namespace rankfold {

struct Quantile {
  std::string bytes;
  std::uint64_t weight;  // Of the samples that equal it.
};

// The same on every rank.
class QuantileSearch {
 public:
  // The strings strictly between two probes.
  struct Gap {
    std::string_view after;
    std::optional<std::string_view> before;
    double probes_per_weight;
  };

  // A quantile may fall short of its place by `slack` of a part.
  QuantileSearch(std::uint64_t total_weight, std::size_t parts, double slack);

  // Where probes are wanted, in order; valid until learn(). Empty once the search is over.
  std::vector<Gap> gaps() const;
  // All ranks' proposals, as the probes to be weighed.
  static std::vector<std::string> probes_from(std::vector<std::string> proposals);
  // `weights` is the sum of all ranks' SortedSamples::weigh().
  void learn(std::vector<std::string> probes, std::span<const std::uint64_t> weights);
  // One between each two parts. A string that fills several parts is repeated.
  std::vector<Quantile> quantiles() const;

 private:
  struct Probe {
    std::string bytes;
    std::uint64_t below;
    std::uint64_t through;  // The weight below it, and its own.
  };

  // Calls f(the weight below the quantile, the index of the last probe that is not past it) for each.
  template <class F>
  void for_each_target(F f) const;

  std::uint64_t total_weight_;
  std::size_t parts_;
  std::uint64_t tolerance_;
  std::vector<Probe> probes_;  // Ascending, from the empty string.
};

// One rank's side of the search.
class SortedSamples {
 public:
  explicit SortedSamples(std::vector<Sample> samples);

  // Draws samples in proportion to their weights. `seed` differs with the rank and the step.
  std::vector<std::string> propose(std::span<const QuantileSearch::Gap> gaps, std::uint64_t seed) const;
  // For each probe, the weight below it, then the weight up to and including it.
  std::vector<std::uint64_t> weigh(std::span<const std::string> probes) const;

 private:
  std::vector<Sample> samples_;
};

}  // namespace rankfold
