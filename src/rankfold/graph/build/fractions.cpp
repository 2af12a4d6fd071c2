#include "rankfold/graph/build/fractions.h"

#include <algorithm>
#include <vector>

#include "rankfold/comm/post.h"

namespace rankfold {
namespace {

struct WeightedEnds {
  Link link;
  double weight;
};

// Integers add up exactly.
std::uint64_t units(double weight, double largest) {
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(weight / largest * 0x1p62));
}

}  // namespace

void weights_to_fractions(World& world, PagePool& pool, const Partition& partition, const LinkFeed& weighted,
                          const LinkSink& sink) {
  const VertexRange owned = partition.owned();
  const Buffer largest_buffer(pool.memory(), owned.size() * sizeof(double));
  const auto largest = largest_buffer.as<double>();
  Spool outgoing(pool);
  Post<WeightedEnds> to_source(world, pool, [&](int /*sender*/, std::span<const WeightedEnds> links) {
    for (const auto& [link, weight] : links) {
      largest[link.source - owned.first] = std::max(largest[link.source - owned.first], weight);
    }
    outgoing.push(pool.copy_of(bytes_of(links)));
  });
  weighted([&](std::span<const Link> links, std::span<const double> weights) {
    for (std::size_t i = 0; i < links.size(); ++i) {
      if (weights[i] > 0) to_source.send(partition.owner(links[i].source), {links[i], weights[i]});
    }
  });
  to_source.deliver();

  const Buffer totals_buffer(pool.memory(), owned.size() * sizeof(Uint128));
  const auto totals = totals_buffer.as<Uint128>();
  for (std::size_t index = 0; index < outgoing.page_count(); ++index) {
    const Page page = outgoing.read(index);
    for (const auto& [link, weight] : records_of<const WeightedEnds>(page)) {
      totals[link.source - owned.first] += units(weight, largest[link.source - owned.first]);
    }
    world.poll();
  }

  std::vector<Link> links;
  std::vector<double> fractions;
  while (!outgoing.empty()) {
    const Page page = outgoing.pop();
    links.clear();
    fractions.clear();
    for (const auto& [link, weight] : records_of<const WeightedEnds>(page)) {
      const std::uint64_t source = link.source - owned.first;
      links.push_back(link);
      fractions.push_back(static_cast<double>(units(weight, largest[source])) /
                          static_cast<double>(totals[source]));
    }
    sink(links, fractions);
  }
}

}  // namespace rankfold
