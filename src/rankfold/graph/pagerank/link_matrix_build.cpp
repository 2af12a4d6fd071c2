// Builds a LinkMatrix: each link goes once to the rank that adds it up, waits there with the other links of
// its stripe, and is then sorted into a tile.
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <vector>

#include "rankfold/base/units.h"
#include "rankfold/graph/build/fractions.h"
#include "rankfold/graph/build/record_spool.h"
#include "rankfold/graph/pagerank/link_matrix.h"

namespace rankfold {
namespace {

// `key` is the source, then the address of the target.
struct PlainLink {
  std::uint64_t key;
};
struct FractionLink {
  std::uint64_t key;
  std::int64_t fraction;
};

struct DegreeNote {
  std::uint32_t vertex;  // Counted from its owner's first.
  std::uint32_t links;
};

// A node reads no more vertices than it has vertices and links, and those are about its part of the graph's.
std::size_t most_shared_bytes(const LinkSupply& supply, std::size_t node_ranks, std::size_t ranks) {
  const std::uint64_t slots =
      std::min(supply.vertices, 2 * divide_up(supply.vertices + supply.links, ranks) * node_ranks);
  return (slots * sizeof(std::int64_t)) + RankedBits::bytes_for(supply.vertices);
}

std::size_t sum_bytes(std::uint64_t sums, bool weighted) {
  return sums * (weighted ? sizeof(Uint128) : sizeof(std::int64_t));
}

// Tells each vertex's owner how many links it has. Edge lists often hold a vertex's links in a row.
class DegreeCounter {
 public:
  DegreeCounter(World& world, PagePool& pool, const Partition& partition, std::span<std::uint32_t> degrees)
      : partition_(partition),
        post_(world, pool, [degrees](int /*sender*/, std::span<const DegreeNote> notes) {
          bool overflow = false;
          for (const auto [vertex, links] : notes)
            overflow |= __builtin_add_overflow(degrees[vertex], links, &degrees[vertex]);
          if (overflow) {
            throw Error("a page has more than 4,294,967,295 links. Merge its repeated links into weights.");
          }
        }) {}

  void count(std::span<const Link> links) {
    for (std::size_t first = 0, end = 0; first < links.size(); first = end) {
      const std::uint64_t source = links[first].source;
      while (end < links.size() && links[end].source == source) ++end;
      const int owner = partition_.owner(source);
      post_.send(owner, {static_cast<std::uint32_t>(source - partition_.owned_by(owner).first),
                         static_cast<std::uint32_t>(end - first)});
    }
  }
  void finish() { post_.deliver(); }

 private:
  const Partition& partition_;
  Post<DegreeNote> post_;
};

}  // namespace

// Sends links to their ranks, and keeps those that arrive by stripe.
class LinkMatrix::Inbox {
 public:
  explicit Inbox(LinkMatrix& matrix)
      : matrix_(matrix),
        address_bits_(matrix.partition_.address_bits()),
        open_(matrix.partition_.stripes().size()),
        plain_(matrix.world(), matrix.pool_, [this](int, std::span<const PlainLink> links) { keep(links); }),
        weighted_(matrix.world(), matrix.pool_,
                  [this](int, std::span<const FractionLink> links) { keep(links); }) {
    for (std::size_t stripe = 0; stripe < open_.size(); ++stripe)
      spools_.push_back(std::make_unique<Spool>(matrix.pool_));
  }

  void send(std::span<const Link> links, std::span<const double> fractions) {
    const Partition& partition = matrix_.partition_;
    const int ranks = matrix_.world().size();
    for (std::size_t i = 0; i < links.size(); ++i) {
      auto [rank, address] = partition.place(links[i].target);
      if (rank == Partition::kEveryRank)
        rank = next_for_hubs_ = next_for_hubs_ + 1 < ranks ? next_for_hubs_ + 1 : 0;
      const std::uint64_t key = links[i].source << address_bits_ | address;
      if (fractions.empty()) {
        plain_.send(rank, {key});
      } else {
        constexpr auto kWhole = static_cast<double>(std::int64_t{1} << kFractionBits);
        weighted_.send(rank, {key, static_cast<std::int64_t>(fractions[i] * kWhole)});
      }
    }
  }

  void deliver() {
    plain_.deliver();
    weighted_.deliver();
    for (std::size_t stripe = 0; stripe < open_.size(); ++stripe)
      spools_[stripe]->push(std::move(open_[stripe]));
  }

  // Sorts up to `at_once` links at a time.
  template <class Record>
  void move_to(Tiles& tiles, std::size_t at_once) {
    const Slots& slots = *matrix_.slots_;
    constexpr bool kWeighted = std::is_same_v<Record, FractionLink>;
    const std::size_t room = at_once + (matrix_.pool_.page_size() / sizeof(Record));
    const Buffer links_buffer(matrix_.pool_.memory(), room * sizeof(std::uint64_t));
    const Buffer fractions_buffer(matrix_.pool_.memory(), kWeighted ? room * sizeof(std::int64_t) : 0);
    const auto links = links_buffer.as<std::uint64_t>();
    const auto fractions = fractions_buffer.as<std::int64_t>();
    const unsigned address_bits = address_bits_;
    for (std::size_t stripe = 0; stripe < spools_.size(); ++stripe) {
      for (Spool& spool = *spools_[stripe]; !spool.empty(); matrix_.world().poll()) {
        std::size_t count = 0;
        while (!spool.empty() && count < at_once) {
          const Page page = spool.pop();
          for (const Record& link : records_of<const Record>(page)) {
            if constexpr (kWeighted) fractions[count] = link.fraction;
            links[count++] =
                slots.slot_of(link.key >> address_bits) << kStripeBits | (link.key & (kStripeVertices - 1));
          }
        }
        tiles.add(stripe, links.first(count), fractions.first(kWeighted ? count : 0));
      }
    }
    tiles.finish();
  }

 private:
  template <class Record>
  void keep(std::span<const Record> links) {
    const Slots& slots = *matrix_.slots_;
    if (!slots.are_vertex_numbers()) {
      for (const Record& link : links) slots.note_source(link.key >> address_bits_);
    }
    const std::uint64_t address_mask = (std::uint64_t{1} << address_bits_) - 1;
    Page* const open = open_.data();
    const auto* const spools = spools_.data();
    for (const Record link : links) {
      const std::size_t stripe = (link.key & address_mask) >> kStripeBits;
      append_record(matrix_.pool_, open[stripe], *spools[stripe], link);
    }
  }

  LinkMatrix& matrix_;
  unsigned address_bits_;
  int next_for_hubs_ = 0;
  std::vector<Page> open_;
  std::vector<std::unique_ptr<Spool>> spools_;
  Post<PlainLink> plain_;
  Post<FractionLink> weighted_;
};

LinkMatrix::LinkMatrix(World& world, PagePool& pool, const LinkSupply& supply,
                       std::size_t bytes_for_each_vertex, std::size_t most_sharing)
    : pool_(pool),
      weighted_(supply.weights != LinkSupply::Weights::kNone),
      node_(
          world, [&](std::size_t ranks) { return most_shared_bytes(supply, ranks, world.ranks()); },
          most_sharing),
      partition_(node_, pool.memory(), supply.vertices, supply.links, supply.sample) {
  Memory& memory = pool.memory();
  pool.drop_spares();
  const std::size_t own_vertices = partition_.owned().size();
  const std::size_t stripe_bytes = sum_bytes(std::min<std::size_t>(own_vertices, kStripeVertices), weighted_);
  const std::size_t hub_bytes = sum_bytes(partition_.hubs().size(), weighted_);
  // The hubs' sums take twice their size again while they are added over the ranks.
  const std::size_t for_later = (own_vertices * bytes_for_each_vertex) + stripe_bytes + (3 * hub_bytes);
  // What the node reads from others is known only after the shuffle, which a hopeless job is spared.
  require_memory(for_later + (own_vertices * sizeof(std::uint32_t)) +
                 (supply.vertices / world.ranks() * sizeof(std::int64_t)));

  degrees_ = Buffer(memory, own_vertices * sizeof(std::uint32_t));
  slots_.emplace(node_, pool, partition_);
  Inbox inbox(*this);
  distribute(supply, inbox);
  slots_->plan();

  const std::size_t share_bytes = slots_->count() * sizeof(std::int64_t);
  const std::size_t reserved = for_later + divide_up(share_bytes, node_.members().size());
  require_memory(reserved);
  // Sorting takes up to 28 bytes a link, from what is reserved or else from what available() keeps back.
  const std::size_t at_once =
      std::clamp<std::size_t>(std::max(reserved, memory.limit() / 16) / 32, 1, 1 << 21);
  tiles_.emplace(pool, weighted_, slots_->count(), memory.available() - reserved);
  if (weighted_) {
    inbox.move_to<FractionLink>(*tiles_, at_once);
  } else {
    inbox.move_to<PlainLink>(*tiles_, at_once);
  }
  pool.trim();
  sums_ = Buffer(memory, stripe_bytes);
  hub_sums_ = Buffer(memory, hub_bytes);
  shares_.emplace(node_, memory, share_bytes);
}

void LinkMatrix::require_memory(std::size_t bytes) const {
  const Memory& memory = pool_.memory();
  const std::size_t missing = world().max(bytes - std::min(bytes, memory.available()));
  if (missing == 0) return;
  // A quarter of any limit is kept back, and the next step may add a little.
  const std::size_t needed = (memory.limit() + (missing * 4 / 3)) * 9 / 8;
  const std::string size = needed < 16 * kMiB ? fmt::format("{}K", divide_up(needed, kKiB))
                                              : fmt::format("{}M", divide_up(needed, kMiB));
  throw Error(
      fmt::format("the state of {} does not fit in {} on each of {}. Pass --memory {}, or run on {} or more.",
                  format_count(partition_.vertices(), "page"), format_bytes(memory.limit()),
                  format_count(world().ranks(), "rank"), size,
                  format_count(divide_up(needed * world().ranks(), memory.limit()), "rank")));
}

void LinkMatrix::distribute(const LinkSupply& supply, Inbox& inbox) {
  DegreeCounter degrees(world(), pool_, partition_, degrees_.as<std::uint32_t>());
  const LinkSink send = [&](std::span<const Link> links, std::span<const double> fractions) {
    degrees.count(links);
    inbox.send(links, fractions);
  };
  if (supply.weights == LinkSupply::Weights::kAsGiven) {
    weights_to_fractions(world(), pool_, partition_, supply.all, send);
  } else {
    supply.all(send);
  }
  degrees.finish();
  inbox.deliver();
}

}  // namespace rankfold
