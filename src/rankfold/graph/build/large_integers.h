// Numbers integer ids whose bitmap is too large for one rank, in ascending order.
//
// The range of the ids is cut into blocks, which are dealt to the ranks in turn, and each rank keeps the
// bitmap of its blocks. A rank asks about its ids, and then goes through the same ids again to read the
// answers. It does not ask again about an id that it has met lately, so a hub does not swamp its keeper.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "rankfold/comm/post.h"
#include "rankfold/graph/build/ranked_bits.h"

namespace rankfold {

class LargeIntegers {
 public:
  // Collective. `ids` holds all ranks' ids, which are above 0 and below 2^31.
  LargeIntegers(World& world, PagePool& pool, VertexRange ids);

  void ask(std::uint32_t id) {
    if (std::exchange(recent(id).id, id) == id) return;
    const std::uint32_t offset = id - lowest_;
    const Block& block = blocks_[offset >> block_bits_];
    questions_.send(block.keeper, block.first_bit + (offset & (block_size() - 1)));
  }

  // Collective. Ends the asking; the functions below are valid after it.
  void answer();

  // How many ids are below `id`. The calls must repeat those of ask(), in order, but may stop early.
  std::uint32_t number_of(std::uint32_t id) {
    Recent& entry = recent(id);
    if (entry.id != id) entry = {id, next_answer(blocks_[(id - lowest_) >> block_bits_].keeper)};
    return entry.number;
  }

  std::size_t blocks() const { return blocks_.size(); }
  // Calls f(block, id) for the ids of this rank's blocks, in ascending order.
  void for_each_kept(const std::function<void(std::size_t, std::uint64_t)>& f) const;

 private:
  struct Block {
    int keeper;
    std::uint32_t first_bit;  // In its keeper's bitmap.
  };
  struct Recent {
    std::uint32_t id;
    std::uint32_t number;
  };
  // What this rank and one other have for each other.
  struct Peer {
    explicit Peer(PagePool& pool) : questions(pool), answers(pool) {}

    Spool questions;
    Spool answers;
    Page page;  // Of answers.
    std::span<const std::uint32_t> unread;
  };

  std::uint32_t block_size() const { return std::uint32_t{1} << block_bits_; }
  RankedBits bitmap() const { return RankedBits(bitmap_.as<RankedBits::Word>()); }
  Recent& recent(std::uint32_t id) const {
    return reinterpret_cast<Recent*>(recent_.data())[(id * 0x9e3779b1U) >> (32 - recent_bits_)];
  }
  std::uint32_t next_answer(int keeper) {
    Peer& peer = peers_[static_cast<std::size_t>(keeper)];
    if (peer.unread.empty()) [[unlikely]] {
      peer.page = peer.answers.pop();
      peer.unread = records_of<const std::uint32_t>(peer.page);
    }
    return std::exchange(peer.unread, peer.unread.subspan(1)).front();
  }
  VertexRange ranks_in_bitmap(std::size_t block) const;
  std::vector<std::uint64_t> count_ids_elsewhere() const;

  World& world_;
  PagePool& pool_;
  std::uint32_t lowest_;
  unsigned block_bits_;
  unsigned recent_bits_;
  std::vector<Block> blocks_;
  Buffer bitmap_;
  Buffer recent_;
  std::deque<Peer> peers_;
  Post<std::uint32_t> questions_;
};

}  // namespace rankfold
