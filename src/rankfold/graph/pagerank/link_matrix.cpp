// Using a LinkMatrix. link_matrix_build.cpp builds it.
#include "rankfold/graph/pagerank/link_matrix.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace rankfold {
namespace {

__extension__ using Int128 = __int128;

constexpr double kFractionUnit = 1.0 / static_cast<double>(std::int64_t{1} << kFractionBits);

void add_tile(const LinkTile& tile, const std::int64_t* __restrict shares, std::int64_t* __restrict sums) {
#pragma GCC unroll 4
  for (const std::uint32_t link : tile.links)
    sums[LinkTile::vertex_of(link)] += shares[LinkTile::slot_of(link)];
}

void add_tile(const LinkTile& tile, const std::int64_t* __restrict shares, Int128* __restrict sums) {
  for (std::size_t i = 0; i < tile.links.size(); ++i) {
    const std::uint32_t link = tile.links[i];
    sums[LinkTile::vertex_of(link)] += Int128{shares[LinkTile::slot_of(link)]} * tile.fractions[i];
  }
}

double to_double(std::int64_t sum) { return static_cast<double>(sum); }
double to_double(Int128 sum) { return static_cast<double>(sum) * kFractionUnit; }

// Adds 32 bits at a time, which leaves room for the carries.
template <class Sum>
void add_over_ranks(World& world, Memory& memory, std::span<Sum> sums) {
  constexpr std::size_t kDigits = sizeof(Sum) / sizeof(std::uint32_t);
  const Lease lease(memory, sums.size() * kDigits * sizeof(std::uint64_t));
  std::vector<std::uint64_t> digits(sums.size() * kDigits);
  for (std::size_t i = 0; i < digits.size(); ++i) {
    digits[i] = static_cast<std::uint32_t>(sums[i / kDigits] >> (32 * (i % kDigits)));
  }
  world.all_reduce(digits, World::Op::kSum);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    Uint128 sum = 0;
    for (std::size_t digit = 0; digit < kDigits; ++digit)
      sum += Uint128{digits[(i * kDigits) + digit]} << (32 * digit);
    sums[i] = static_cast<Sum>(sum);
  }
}

}  // namespace

std::span<std::int64_t> LinkMatrix::shares() const {
  return shares_->as<std::int64_t>().subspan(slots_->slot_of(partition_.owned().first),
                                             partition_.owned().size());
}

void LinkMatrix::multiply(const SumSink& sink) { multiply_sparse(nullptr, sink); }

void LinkMatrix::multiply_sparse(const std::function<bool(VertexRange)>& has_shares, const SumSink& sink) {
  slots_->exchange(*shares_);
  if (weighted_) {
    multiply_in<Int128>(has_shares, sink);
  } else {
    multiply_in<std::int64_t>(has_shares, sink);
  }
}

template <class Sum>
void LinkMatrix::multiply_in(const std::function<bool(VertexRange)>& has_shares, const SumSink& sink) {
  const std::span<Sum> sums = sums_.as<Sum>();
  const std::span<Sum> hub_sums = hub_sums_.as<Sum>();
  const std::span<const std::uint64_t> hubs = partition_.hubs();
  std::ranges::fill(hub_sums, 0);
  bool has_sums = false;
  const auto hand_over = [&](VertexRange vertices) {
    const std::span<Sum> used = sums.first(vertices.size());
    const auto hubs_end = std::ranges::lower_bound(hubs, vertices.end);
    auto hub = std::ranges::lower_bound(hubs, vertices.first);
    if (!std::exchange(has_sums, false) && has_shares && hub == hubs_end) return;
    for (; hub != hubs_end; ++hub)
      used[*hub - vertices.first] = hub_sums[static_cast<std::size_t>(hub - hubs.begin())];
    std::array<double, kLargestSummingGroup> converted;  // NOLINT(*-member-init)
    for (std::size_t first = 0; first < used.size(); first += converted.size()) {
      const std::size_t count = std::min(converted.size(), used.size() - first);
      for (std::size_t i = 0; i < count; ++i) converted[i] = to_double(used[first + i]);
      sink(vertices.first - partition_.owned().first + first, std::span(converted).first(count));
    }
    std::ranges::fill(used, 0);
  };
  // The stripes of hubs come first, and one collective adds them all up after the last.
  const auto finish = [&](const Partition::Stripe& stripe) {
    if (!stripe.is_hub) {
      hand_over(stripe.vertices);
    } else if (stripe.vertices.end == hubs.size()) {
      add_over_ranks(world(), pool_.memory(), hub_sums);
    }
    world().poll();
  };

  const std::int64_t* const shares = shares_->as<std::int64_t>().data();
  const std::span<const Partition::Stripe> stripes = partition_.stripes();
  std::size_t next = 0;
  tiles_->for_each([&](const LinkTile& tile) {
    while (next < tile.stripe) finish(stripes[next++]);
    if (has_shares && !has_shares(sources_of(tile))) return;
    has_sums = true;
    const Partition::Stripe& stripe = stripes[next];
    add_tile(tile, shares + tile.first_slot, stripe.is_hub ? &hub_sums[stripe.vertices.first] : sums.data());
  });
  while (next < stripes.size()) finish(stripes[next++]);
}

VertexRange LinkMatrix::sources_of(const LinkTile& tile) const {
  const std::uint64_t end =
      std::min(tile.first_slot + LinkTile::slot_of(~std::uint32_t{0}) + 1, slots_->count());
  return {slots_->vertex_at(tile.first_slot), slots_->vertex_at(end - 1) + 1};
}

void LinkMatrix::for_each_link(const LinkSink& sink) {
  std::vector<Link> links;
  std::vector<double> fractions;
  tiles_->for_each([&](const LinkTile& tile) {
    const Partition::Stripe& stripe = partition_.stripes()[tile.stripe];
    links.resize(tile.links.size());
    std::ranges::transform(tile.links, links.begin(), [&](std::uint32_t link) {
      return Link{slots_->vertex_at(tile.first_slot + LinkTile::slot_of(link)),
                  partition_.vertex_at(stripe, LinkTile::vertex_of(link))};
    });
    fractions.resize(tile.fractions.size());
    std::ranges::transform(tile.fractions, fractions.begin(),
                           [](std::int64_t units) { return static_cast<double>(units) * kFractionUnit; });
    sink(links, fractions);
  });
}

void LinkMatrix::release_shared_memory() {
  shares_->release();
  slots_->release();
}

}  // namespace rankfold
