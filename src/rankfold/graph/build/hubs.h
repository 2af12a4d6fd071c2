// The vertices with so many incoming links that all ranks must share in adding them up. They are numbered
// from 0 in order of vertex, and every rank has the same list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "rankfold/base/memory.h"
#include "rankfold/comm/world.h"
#include "rankfold/graph/build/links.h"
#include "rankfold/graph/build/ranked_bits.h"

namespace rankfold {

class Hubs {
 public:
  Hubs() = default;
  // Collective. `counts` are the links of `sample` into each bin of 2^bin_bits vertices, over all ranks.
  // Where a bin has more than half a rank's share, its busiest vertices become hubs, and their links leave
  // its count.
  Hubs(World& world, Memory& memory, unsigned bin_bits, const LinkFeed& sample,
       std::span<std::uint64_t> counts);

  std::span<const std::uint64_t> vertices() const { return vertices_; }

  std::optional<std::uint32_t> number_of(std::uint64_t vertex) const {
    if (vertices_.empty()) return std::nullopt;
    const std::uint64_t place = place_of(vertex);
    const RankedBits hubs(bitmap_.as<RankedBits::Word>());
    if (place >= places_ || !hubs.contains(place)) return std::nullopt;
    return static_cast<std::uint32_t>(hubs.rank(place));
  }

 private:
  // The vertices of the heavy bins lie end to end in places below places_. Other vertices' places are beyond.
  std::uint64_t place_of(std::uint64_t vertex) const {
    return first_places_[vertex >> bin_bits_] + (vertex & ((std::uint64_t{1} << bin_bits_) - 1));
  }
  void choose(std::size_t bin, std::span<const std::uint64_t> vertex_counts, std::uint64_t goal,
              std::uint64_t& bin_count);

  unsigned bin_bits_ = 0;
  std::uint64_t places_ = 0;
  std::vector<std::uint64_t> first_places_;  // By bin.
  Buffer bitmap_;                            // By place.
  std::vector<std::uint64_t> vertices_;
};

}  // namespace rankfold
