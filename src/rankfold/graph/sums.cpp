#include "rankfold/graph/sums.h"

#include <cstring>
#include <string>

#include "rankfold/base/bytes.h"

namespace rankfold {

std::vector<double> sum_over_ranks(World& world, std::span<const ExactSum> sums) {
  std::vector<ExactSum> totals(sums.size());
  for (const std::string& part :
       world.gather({reinterpret_cast<const char*>(sums.data()), sums.size_bytes()})) {
    for (std::size_t i = 0; i < totals.size(); ++i)
      totals[i] += load<ExactSum>(part.data() + (i * sizeof(ExactSum)));
  }
  std::string bytes(totals.size() * sizeof(double), '\0');
  for (std::size_t i = 0; i < totals.size(); ++i)
    store(bytes.data() + (i * sizeof(double)), totals[i].value());
  world.broadcast(bytes);
  std::vector<double> values(totals.size());
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

}  // namespace rankfold
