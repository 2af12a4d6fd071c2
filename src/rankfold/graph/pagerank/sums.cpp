#include "rankfold/graph/pagerank/sums.h"

#include <algorithm>

namespace rankfold {

std::vector<double> sum_over_ranks(World& world, std::span<const ExactSum> sums) {
  std::vector<std::uint64_t> digits;
  for (const ExactSum& sum : sums) std::ranges::copy(sum.digits(), std::back_inserter(digits));
  world.all_reduce(digits, World::Op::kSum);
  std::vector<double> values;
  for (std::span rest = digits; !rest.empty(); rest = rest.subspan(ExactSum::kDigits))
    values.push_back(ExactSum::from_digits(rest.first<ExactSum::kDigits>()).value());
  return values;
}

}  // namespace rankfold
