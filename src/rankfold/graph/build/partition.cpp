#include "rankfold/graph/build/partition.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "rankfold/base/bytes.h"

namespace rankfold {
namespace {

// A vertex takes about as long to update as this many links take to add up.
constexpr std::uint64_t kVertexWork = 8;
constexpr std::uint64_t kBinsForEachRank = 128;

unsigned choose_bin_bits(std::uint64_t vertices, std::size_t ranks) {
  const std::uint64_t size = std::clamp<std::uint64_t>(vertices / (kBinsForEachRank * ranks),
                                                       summing_group(vertices), kStripeVertices);
  return static_cast<unsigned>(std::countr_zero(std::bit_floor(size)));
}

}  // namespace

std::uint64_t summing_group(std::uint64_t vertices) {
  return std::bit_floor(std::clamp<std::uint64_t>(vertices / 1024, 1, kLargestSummingGroup));
}

Partition::Partition(const Node& node, Memory& memory, std::uint64_t vertices, std::uint64_t links,
                     const LinkFeed& sample)
    : rank_(node.world().rank()),
      vertices_(vertices),
      bin_bits_(choose_bin_bits(vertices, node.world().ranks())),
      ranges_(node.world().ranks()),
      owners_(divide_up(vertices, std::uint64_t{1} << bin_bits_)),
      places_(owners_.size()) {
  std::vector<std::uint64_t> counts = count_links(node.world(), sample);
  const std::uint64_t sampled = std::max<std::uint64_t>(std::reduce(counts.begin(), counts.end()), 1);
  hubs_ = Hubs(node.world(), memory, bin_bits_, sample, counts);
  for (std::uint64_t& count : counts) count = static_cast<std::uint64_t>(Uint128{count} * links / sampled);
  choose_owners(counts, node.ranks_by_node());
  cut_stripes();
}

VertexRange Partition::vertices_of(std::size_t bin) const {
  return {bin << bin_bits_, std::min<std::uint64_t>((bin + 1) << bin_bits_, vertices_)};
}

// The sampled links into each bin.
std::vector<std::uint64_t> Partition::count_links(World& world, const LinkFeed& sample) const {
  std::vector<std::uint64_t> counts(owners_.size());
  if (world.size() == 1) return counts;
  sample([&](std::span<const Link> batch, std::span<const double> /*weights*/) {
    for (const Link& link : batch) ++counts[link.target >> bin_bits_];
  });
  world.all_reduce(counts, World::Op::kSum);
  return counts;
}

void Partition::choose_owners(std::span<const std::uint64_t> counts, std::span<const int> ranks) {
  const std::uint64_t total = std::reduce(counts.begin(), counts.end()) + (kVertexWork * vertices_);
  const auto work_of = [&](std::size_t bin) { return counts[bin] + (kVertexWork * vertices_of(bin).size()); };
  std::size_t bin = 0;
  std::uint64_t work = 0;
  for (std::size_t turn = 0; turn < ranks.size(); ++turn) {
    VertexRange& range = ranges_[static_cast<std::size_t>(ranks[turn])];
    range.first = range.end = std::min(vertices_of(bin).first, vertices_);
    const std::uint64_t goal = even_part(total, turn, ranks.size()).end;
    for (; bin < counts.size() && work + (work_of(bin) / 2) <= goal; ++bin) {
      work += work_of(bin);
      owners_[bin] = ranks[turn];
      range.end = vertices_of(bin).end;
    }
  }
}

void Partition::cut_stripes() {
  for (std::uint64_t first = 0; first < hubs().size(); first += kStripeVertices)
    stripes_.push_back({{first, std::min<std::uint64_t>(first + kStripeVertices, hubs().size())}, true});
  const std::uint64_t after_hubs = stripes_.size() << kStripeBits;
  std::uint64_t address = after_hubs;
  std::uint64_t highest = after_hubs;
  for (std::size_t bin = 0; bin < places_.size(); ++bin) {
    if (bin > 0 && owners_[bin] != owners_[bin - 1]) address = after_hubs;
    if (owners_[bin] == rank_) {
      if (address % kStripeVertices == 0) stripes_.push_back({vertices_of(bin), false});
      stripes_.back().vertices.end = vertices_of(bin).end;
    }
    places_[bin] = {owners_[bin], static_cast<std::uint32_t>(address)};
    address += vertices_of(bin).size();
    highest = std::max(highest, address);
  }
  address_bits_ = std::max(kStripeBits, static_cast<unsigned>(std::bit_width(highest)));
  // A link travels as its source and its address in one 64-bit word.
  if (address_bits_ > 32 || address_bits_ + std::bit_width(vertices_) > 64) {
    throw Error("the graph has too many pages for each rank to number its own. Run on more ranks.");
  }
}

}  // namespace rankfold
