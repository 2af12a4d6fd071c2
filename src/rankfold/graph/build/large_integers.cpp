#include "rankfold/graph/build/large_integers.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace rankfold {
namespace {

// Several, so that a crowded part of the range has several keepers.
constexpr std::uint64_t kMostBlocksForEachRank = 16;

unsigned bits_for(std::uint64_t count) { return static_cast<unsigned>(std::bit_width(count - 1)); }

}  // namespace

LargeIntegers::LargeIntegers(World& world, PagePool& pool, VertexRange ids)
    : world_(world),
      pool_(pool),
      lowest_(static_cast<std::uint32_t>(ids.first)),
      block_bits_(bits_for(divide_up(ids.size(), kMostBlocksForEachRank * world.ranks()))),
      recent_bits_(std::clamp(bits_for(pool.memory().limit() / 64 / sizeof(Recent)), 4U, 15U)),
      blocks_(divide_up(ids.size(), block_size())),
      bitmap_(pool.memory(), RankedBits::bytes_for(divide_up(blocks_.size(), world.ranks()) << block_bits_)),
      recent_(pool.memory(), sizeof(Recent) << recent_bits_),
      questions_(world, pool, [this](int sender, std::span<const std::uint32_t> bits) {
        const RankedBits kept = bitmap();
        for (const std::uint32_t bit : bits) kept.insert(bit);
        peers_[static_cast<std::size_t>(sender)].questions.push(pool_.copy_of(bytes_of(bits)));
      }) {
  for (std::size_t rank = 0; rank < world.ranks(); ++rank) peers_.emplace_back(pool);
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    blocks_[block] = {static_cast<int>(block % world.ranks()),
                      static_cast<std::uint32_t>((block / world.ranks()) << block_bits_)};
  }
}

VertexRange LargeIntegers::ranks_in_bitmap(std::size_t block) const {
  const std::uint64_t first = blocks_[block].first_bit;
  return {bitmap().rank(first), bitmap().rank(first + block_size())};
}

// Collective. For each of this rank's blocks, the ids in other ranks' earlier blocks.
std::vector<std::uint64_t> LargeIntegers::count_ids_elsewhere() const {
  std::vector<std::uint64_t> counts(blocks_.size());
  for (auto block = static_cast<std::size_t>(world_.rank()); block < blocks_.size(); block += world_.ranks())
    counts[block] = ranks_in_bitmap(block).size();
  world_.all_reduce(counts, World::Op::kSum);
  std::vector<std::uint64_t> elsewhere;
  std::uint64_t total = 0;
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    if (blocks_[block].keeper == world_.rank()) {
      elsewhere.push_back(total);
    } else {
      total += counts[block];
    }
  }
  return elsewhere;
}

void LargeIntegers::answer() {
  questions_.deliver();
  const RankedBits kept = bitmap();
  kept.number_members();
  const std::vector<std::uint64_t> elsewhere = count_ids_elsewhere();
  Channel answers(world_, pool_, [this](int keeper, Page page) {
    peers_[static_cast<std::size_t>(keeper)].answers.push(std::move(page));
  });
  // Each rank starts with a different peer, so that they do not all queue for one.
  for (int turn = 0; turn < world_.size(); ++turn) {
    const int rank = (world_.rank() + turn) % world_.size();
    for (Spool& questions = peers_[static_cast<std::size_t>(rank)].questions; !questions.empty();) {
      Page page = questions.pop();
      for (std::uint32_t& bit : records_of<std::uint32_t>(page))
        bit = static_cast<std::uint32_t>(kept.rank(bit) + elsewhere[bit >> block_bits_]);
      answers.send(rank, std::move(page));
    }
  }
  answers.close();
  std::memset(recent_.data(), 0, recent_.size());
}

void LargeIntegers::for_each_kept(const std::function<void(std::size_t, std::uint64_t)>& f) const {
  for (auto block = static_cast<std::size_t>(world_.rank()); block < blocks_.size();
       block += world_.ranks()) {
    const std::uint64_t first_id = lowest_ + (block << block_bits_);
    bitmap().for_each(ranks_in_bitmap(block),
                      [&](std::uint64_t bit) { f(block, first_id + bit - blocks_[block].first_bit); });
    world_.poll();
  }
}

}  // namespace rankfold
