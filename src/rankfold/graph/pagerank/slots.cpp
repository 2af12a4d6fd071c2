#include "rankfold/graph/pagerank/slots.h"

#include <algorithm>

namespace rankfold {

Slots::Slots(const Node& node, PagePool& pool, const Partition& partition)
    : node_(node), pool_(pool), partition_(partition) {
  if (node.is_whole_world()) return;
  memory_.emplace(node, pool.memory(), RankedBits::bytes_for(partition.vertices()));
  read_ = RankedBits(memory_->as<RankedBits::Word>());
  for (std::uint64_t vertex = partition.owned().first; vertex < partition.owned().end; ++vertex)
    note_source(vertex);
}

void Slots::plan() {
  if (are_vertex_numbers()) return;
  World& world = node_.world();
  memory_->publish();
  if (node_.place() == 0) read_.number_members();
  memory_->publish();

  Post<std::uint32_t> wishes(world, pool_, [&](int reader, std::span<const std::uint32_t> vertices) {
    Wanted& wanted = wanted_.try_emplace(reader, Wanted{Buffer(pool_.memory())}).first->second;
    wanted.vertices.reserve((wanted.count + vertices.size()) * sizeof(std::uint32_t));
    std::ranges::copy(vertices, wanted.vertices.as<std::uint32_t>().data() + wanted.count);
    wanted.count += vertices.size();
  });
  // The node's ranks take turns at dealing with the other nodes' ranks.
  std::size_t turn = 0;
  for (int owner = 0; owner < world.size(); ++owner) {
    if (node_.holds(owner) || turn++ % node_.members().size() != node_.place()) continue;
    const VertexRange owned = partition_.owned_by(owner);
    read_.for_each({slot_of(owned.first), slot_of(owned.end)}, [&](std::uint64_t vertex) {
      wishes.send(owner, static_cast<std::uint32_t>(vertex - owned.first));
    });
  }
  wishes.deliver();
  rewind();
}

void Slots::rewind() {
  next_slots_.clear();
  for (int owner = 0; owner < node_.world().size(); ++owner) {
    next_slots_.push_back(slot_of(partition_.owned_by(owner).first));
  }
}

void Slots::exchange(const SharedMemory& shares) {
  if (!are_vertex_numbers()) {
    shares_ = shares.as<std::int64_t>();
    if (!post_) {
      post_.emplace(node_.world(), pool_, [this](int owner, std::span<const std::int64_t> values) {
        std::uint64_t& slot = next_slots_[static_cast<std::size_t>(owner)];
        std::ranges::copy(values, shares_.data() + slot);
        slot += values.size();
      });
    }
    const auto own = shares_.subspan(slot_of(partition_.owned().first));
    // Each rank starts with a different reader, so that they do not all queue for one.
    auto reader = wanted_.upper_bound(node_.world().rank());
    for (std::size_t left = wanted_.size(); left > 0; --left, ++reader) {
      if (reader == wanted_.end()) reader = wanted_.begin();
      const Wanted& wanted = reader->second;
      for (const std::uint32_t vertex : wanted.vertices.as<std::uint32_t>().first(wanted.count)) {
        post_->send(reader->first, own[vertex]);
      }
    }
    post_->deliver();
    rewind();
  }
  shares.publish();
}

void Slots::release() {
  if (memory_) memory_->release();
}

}  // namespace rankfold
