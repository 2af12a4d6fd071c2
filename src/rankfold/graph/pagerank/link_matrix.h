// A graph's links, spread over the ranks, and the one thing that is done with them: each vertex offers a
// share, and each vertex gets the sum of the shares on its incoming links. Shares are integers, so the sums
// are the same whatever the order of the links and wherever they are kept.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "rankfold/graph/build/links.h"
#include "rankfold/graph/build/partition.h"
#include "rankfold/graph/pagerank/slots.h"
#include "rankfold/graph/pagerank/tiles.h"

namespace rankfold {

// All functions but the accessors are collective.
class LinkMatrix {
 public:
  // `sums` belong to this rank's vertices from its `first`, and hold whole summing groups.
  using SumSink = std::function<void(std::size_t first, std::span<const double> sums)>;

  // Leaves `bytes_for_each_vertex` of the budget free for each of this rank's vertices, or throws if it
  // cannot. `most_sharing` limits the ranks that share one array of shares, unless it is 0.
  LinkMatrix(World& world, PagePool& pool, const LinkSupply& supply, std::size_t bytes_for_each_vertex,
             std::size_t most_sharing = 0);

  World& world() const { return node_.world(); }
  PagePool& pool() const { return pool_; }
  const Partition& partition() const { return partition_; }
  bool is_weighted() const { return weighted_; }
  std::uint64_t own_link_count() const { return tiles_->link_count(); }
  // The links from each of this rank's vertices.
  std::span<const std::uint32_t> degrees() const { return degrees_.as<const std::uint32_t>(); }

  // One for each of this rank's vertices. Each of a vertex's links carries the whole share, or with weights
  // its fraction of it. What all links carry must add up to less than 2^63 in magnitude.
  std::span<std::int64_t> shares() const;
  // Covers each of this rank's vertices once. A collective must come between this and changing a share.
  void multiply(const SumSink& sink);
  // Likewise, where has_shares(vertices) is false only if all their shares are zero. Vertices whose sums are
  // zero may be left out.
  void multiply_sparse(const std::function<bool(VertexRange)>& has_shares, const SumSink& sink);

  // Passes this rank's links, with their fractions. Not collective.
  void for_each_link(const LinkSink& sink);

  // The matrix is of no use afterwards.
  void release_shared_memory();

 private:
  class Inbox;

  void require_memory(std::size_t bytes) const;
  void distribute(const LinkSupply& supply, Inbox& inbox);
  VertexRange sources_of(const LinkTile& tile) const;
  template <class Sum>
  void multiply_in(const std::function<bool(VertexRange)>& has_shares, const SumSink& sink);

  PagePool& pool_;
  bool weighted_;
  Node node_;
  Partition partition_;
  Buffer degrees_;
  std::optional<Slots> slots_;
  std::optional<Tiles> tiles_;
  std::optional<SharedMemory> shares_;
  Buffer sums_;  // Of one stripe.
  Buffer hub_sums_;
};

}  // namespace rankfold
