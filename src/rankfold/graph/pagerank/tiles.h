// One rank's links, stored for adding up shares at the speed of the cache.
//
// A tile holds links from one block of sources into one stripe, in 32 bits each and in order of source. A
// pass therefore reads shares almost in sequence, keeps one stripe's sums in the cache, and has no branch
// that depends on a vertex's degree. Tiles that the budget cannot hold are read from scratch in each pass.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "rankfold/base/pages.h"
#include "rankfold/graph/build/partition.h"

namespace rankfold {

// A link's fraction of its source's score is stored in units of 2^-kFractionBits.
inline constexpr int kFractionBits = 62;

struct LinkTile {
  std::size_t stripe;
  std::uint64_t first_slot;
  std::span<const std::uint32_t> links;
  std::span<const std::int64_t> fractions;  // Empty without weights.

  static std::uint32_t slot_of(std::uint32_t link) { return link >> kStripeBits; }
  static std::uint32_t vertex_of(std::uint32_t link) { return link & (kStripeVertices - 1); }
};

class Tiles {
 public:
  // Keeps up to `resident_bytes` in memory for good; the rest may spill. Sources are numbered below `slots`.
  Tiles(PagePool& pool, bool weighted, std::uint64_t slots, std::size_t resident_bytes);

  // Each link is its source's slot, then kStripeBits for its target. Stripes come in ascending order, each
  // in any number of calls.
  void add(std::size_t stripe, std::span<const std::uint64_t> links, std::span<const std::int64_t> fractions);
  void finish();

  std::uint64_t link_count() const { return link_count_; }
  // In order of stripe.
  void for_each(const std::function<void(const LinkTile&)>& visit);

 private:
  void append(LinkTile tile);
  void close_page();
  void visit_page(const Page& page, const std::function<void(const LinkTile&)>& visit) const;

  PagePool& pool_;
  bool weighted_;
  std::uint64_t slots_;
  std::size_t resident_bytes_;
  std::uint64_t link_count_ = 0;
  Buffer starts_;
  Buffer sorted_links_;
  Buffer sorted_fractions_;
  Page open_;
  std::vector<Page> resident_;
  Spool overflow_;
};

}  // namespace rankfold
