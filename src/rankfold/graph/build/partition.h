// Which rank owns each page, and which rank adds up each link.
//
// A rank owns a run of pages, chosen so that all ranks have about the same work, and holds the links into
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
inline constexpr std::uint32_t kStripePages = 1U << kStripeBits;

// Floating-point sums over pages are first taken within groups of this many. It depends on nothing but the
// number of pages, and no group is divided between ranks or stripes.
std::uint64_t summing_group(std::uint64_t pages);
inline constexpr std::size_t kLargestSummingGroup = 256;

class Partition {
 public:
  struct Stripe {
    PageRange pages;  // For a stripe of hubs, their numbers as hubs.
    bool is_hub;
  };
  // Where a link is added up. The address is the stripe's index, then kStripeBits for the page within it.
  struct Place {
    int rank;
    std::uint32_t address;
  };
  static constexpr int kEveryRank = -1;

  // Collective. `sample` passes a fair sample of the `links` links, the same each time.
  Partition(const Node& node, Memory& memory, std::uint64_t pages, std::uint64_t links,
            const LinkFeed& sample);

  std::uint64_t pages() const { return pages_; }
  PageRange owned() const { return owned_by(rank_); }
  PageRange owned_by(int rank) const { return ranges_[static_cast<std::size_t>(rank)]; }
  int owner(std::uint64_t page) const { return owners_[page >> bin_bits_]; }
  // This rank's stripes: those of all hubs, then its own.
  std::span<const Stripe> stripes() const { return stripes_; }
  // The page of each hub, ascending.
  std::span<const std::uint64_t> hubs() const { return hubs_.pages(); }
  std::uint64_t page_at(const Stripe& stripe, std::uint64_t offset) const {
    return stripe.is_hub ? hubs()[stripe.pages.first + offset] : stripe.pages.first + offset;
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
  PageRange pages_of(std::size_t bin) const;
  std::vector<std::uint64_t> count_links(World& world, const LinkFeed& sample) const;
  void choose_owners(std::span<const std::uint64_t> counts, std::span<const int> ranks);
  void cut_stripes();

  int rank_;
  std::uint64_t pages_;
  // Pages are counted and handed out in bins of 2^bin_bits_.
  unsigned bin_bits_;
  unsigned address_bits_ = 0;
  std::vector<PageRange> ranges_;
  std::vector<int> owners_;
  std::vector<Place> places_;
  Hubs hubs_;
  std::vector<Stripe> stripes_;
};

}  // namespace rankfold
