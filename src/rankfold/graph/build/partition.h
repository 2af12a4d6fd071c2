// Which rank owns each vertex, and which rank adds up each link.
//
// A rank owns a run of vertices, chosen so that all ranks have about the same work, and holds the links into
// them. Its run is cut into stripes, whose sums fit the cache. The links into a hub are dealt out to all
// ranks instead, so every rank also has stripes that hold a sum for each hub.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "rankfold/comm/node.h"
#include "rankfold/graph/build/hubs.h"
#include "rankfold/graph/build/links.h"

namespace rankfold {

inline constexpr unsigned kStripeBits = 15;
inline constexpr std::uint32_t kStripeVertices = 1U << kStripeBits;

// Floating-point sums over vertices are first taken within groups of this many. It depends on nothing but the
// number of vertices, and no group is divided between ranks or stripes.
std::uint64_t summing_group(std::uint64_t vertices);
inline constexpr std::size_t kLargestSummingGroup = 256;

class Partition {
 public:
  struct Stripe {
    VertexRange vertices;  // For a stripe of hubs, their numbers as hubs.
    bool is_hub;
  };
  // Where a link is added up. The address is the stripe's index, then kStripeBits for the vertex within it.
  struct Place {
    int rank;
    std::uint32_t address;
  };
  static constexpr int kEveryRank = -1;

  // Collective. `sample` passes a fair sample of the `links` links, the same each time.
  Partition(const Node& node, Memory& memory, std::uint64_t vertices, std::uint64_t links,
            const LinkFeed& sample);

  std::uint64_t vertices() const { return vertices_; }
  VertexRange owned() const { return owned_by(rank_); }
  VertexRange owned_by(int rank) const { return ranges_[static_cast<std::size_t>(rank)]; }
  int owner(std::uint64_t vertex) const { return owners_[vertex >> bin_bits_]; }
  // This rank's stripes: those of all hubs, then its own.
  std::span<const Stripe> stripes() const { return stripes_; }
  // The vertex of each hub, ascending.
  std::span<const std::uint64_t> hubs() const { return hubs_.vertices(); }
  std::uint64_t vertex_at(const Stripe& stripe, std::uint64_t offset) const {
    return stripe.is_hub ? hubs()[stripe.vertices.first + offset] : stripe.vertices.first + offset;
  }
  // The bits that any rank's addresses need.
  unsigned address_bits() const { return address_bits_; }

  Place place(std::uint64_t target) const {
    if (const auto hub = hubs_.number_of(target)) return {kEveryRank, *hub};
    const Place& bin = places_[target >> bin_bits_];
    return {bin.rank,
            bin.address + static_cast<std::uint32_t>(target & ((std::uint64_t{1} << bin_bits_) - 1))};
  }

 private:
  VertexRange vertices_of(std::size_t bin) const;
  std::vector<std::uint64_t> count_links(World& world, const LinkFeed& sample) const;
  void choose_owners(std::span<const std::uint64_t> counts, std::span<const int> ranks);
  void cut_stripes();

  int rank_;
  std::uint64_t vertices_;
  // Vertices are counted and handed out in bins of 2^bin_bits_.
  unsigned bin_bits_;
  unsigned address_bits_ = 0;
  std::vector<VertexRange> ranges_;
  std::vector<int> owners_;
  std::vector<Place> places_;
  Hubs hubs_;
  std::vector<Stripe> stripes_;
};

}  // namespace rankfold
