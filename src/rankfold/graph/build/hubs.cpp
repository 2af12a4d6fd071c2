#include "rankfold/graph/build/hubs.h"

#include <algorithm>
#include <numeric>

namespace rankfold {

Hubs::Hubs(World& world, Memory& memory, unsigned bin_bits, const LinkFeed& sample,
           std::span<std::uint64_t> counts)
    : bin_bits_(bin_bits) {
  const std::uint64_t most = std::reduce(counts.begin(), counts.end()) / (2 * world.ranks());
  std::vector<std::size_t> heavy;
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    if (counts[bin] > most) heavy.push_back(bin);
  }
  if (heavy.empty()) return;
  places_ = heavy.size() << bin_bits;
  first_places_.assign(counts.size(), places_);
  for (std::size_t i = 0; i < heavy.size(); ++i) first_places_[heavy[i]] = i << bin_bits;
  bitmap_ = Buffer(memory, RankedBits::bytes_for(places_));

  // The heavy bins' links are counted vertex by vertex, for as many bins at once as the budget allows.
  const std::size_t bin_size = std::size_t{1} << bin_bits;
  const std::size_t at_once =
      std::max<std::size_t>(world.min(memory.limit()) / 16 / sizeof(std::uint64_t) / bin_size, 1);
  for (std::size_t first = 0; first < heavy.size(); first += at_once) {
    const std::size_t bins = std::min(at_once, heavy.size() - first);
    const Buffer buffer(memory, bins * bin_size * sizeof(std::uint64_t));
    const auto vertex_counts = buffer.as<std::uint64_t>();
    sample([&](std::span<const Link> links, std::span<const double> /*weights*/) {
      for (const Link& link : links) {
        const std::uint64_t index = place_of(link.target) - (first * bin_size);
        if (index < vertex_counts.size()) ++vertex_counts[index];
      }
    });
    world.all_reduce(vertex_counts, World::Op::kSum);
    for (std::size_t i = 0; i < bins; ++i) {
      const std::size_t bin = heavy[first + i];
      choose(bin, vertex_counts.subspan(i * bin_size, bin_size), most / 4, counts[bin]);
    }
  }
  RankedBits(bitmap_.as<RankedBits::Word>()).number_members();
  std::ranges::sort(vertices_);
}

// Takes the busiest vertices of a bin until its count has fallen to `goal`.
void Hubs::choose(std::size_t bin, std::span<const std::uint64_t> vertex_counts, std::uint64_t goal,
                  std::uint64_t& bin_count) {
  std::vector<std::uint32_t> busiest(vertex_counts.size());
  std::iota(busiest.begin(), busiest.end(), 0);
  std::ranges::stable_sort(busiest, std::greater(),
                           [&](std::uint32_t vertex) { return vertex_counts[vertex]; });
  for (auto vertex = busiest.begin(); vertex != busiest.end() && bin_count > goal; ++vertex) {
    bin_count -= vertex_counts[*vertex];
    RankedBits(bitmap_.as<RankedBits::Word>()).insert(first_places_[bin] + *vertex);
    vertices_.push_back((bin << bin_bits_) + *vertex);
  }
}

}  // namespace rankfold
