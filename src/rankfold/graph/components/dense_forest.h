// Thins out the links that one rank reads, for a job that asks only what is connected.
//
// Links between small integers go into a union-find array, so that only a forest is left of them. All others
// pass on to the collector.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "rankfold/graph/build/link_collector.h"
#include "rankfold/graph/components/disjoint_sets.h"
#include "rankfold/runtime/checkpoint/journal.h"

namespace rankfold {

// Unites the ends of each link, for which `sets` has room. Calls on_change(link) for those that were needed.
template <class OnChange>
void unite_all(DisjointSets& sets, std::span<const IntegerLink> links, OnChange on_change) {
  constexpr std::size_t kAhead = 16;
  const auto fetch = [&](IntegerLink link) {
    sets.prefetch(link.source);
    sets.prefetch(link.target);
  };
  for (const IntegerLink link : links.first(std::min(kAhead, links.size()))) fetch(link);
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (i + kAhead < links.size()) fetch(links[i + kAhead]);
    if (sets.unite(links[i].source, links[i].target)) on_change(links[i]);
  }
}

class DenseForest final : public LinkReceiver {
 public:
  DenseForest(Memory& memory, LinkCollector& collector);

  bool needs_vertices_in_memory() const override { return false; }
  void add(std::span<const IntegerLink> integers, std::span<const double> weights, Ways ways) override;
  void add(std::span<const std::string_view> ends, std::span<const double> weights, Ways ways) override;
  void add_vertex(std::string_view id) override;
  std::uint64_t links_added() const override { return links_added_; }

  // If set, it gets the links that are kept. The key and the value of a record are the two ids.
  void set_journal(Journal* journal) { journal_ = journal; }
  void restore(const Record& record);

  // Whether the array has all that was added.
  bool is_all_dense() const { return is_all_dense_; }
  DisjointSets& sets() { return sets_; }
  // Gives the forest to the collector.
  void pass_on(World& world);

 private:
  void unite(std::span<const IntegerLink> links, std::uint32_t highest);
  void save(IntegerLink link);

  LinkCollector& collector_;
  std::uint32_t dense_limit_;
  DisjointSets sets_;
  bool is_all_dense_ = true;
  std::uint64_t links_added_ = 0;
  Journal* journal_ = nullptr;
};

}  // namespace rankfold
