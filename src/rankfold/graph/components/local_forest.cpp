#include "rankfold/graph/components/local_forest.h"

#include <algorithm>
#include <utility>

#include "rankfold/base/hash.h"

namespace rankfold {

LocalForest::LocalForest(Context& context, std::uint64_t seed, RecordStore& store)
    : context_(context),
      seed_(scramble(seed)),
      store_(store),
      slots_(context.memory),
      vertices_(context.memory),
      sets_(context.memory) {}

LocalForest::Slot& LocalForest::slot_of(std::uint64_t id) const {
  const auto slots = slots_.as<Slot>();
  for (std::size_t at = scramble(id);; ++at) {
    Slot& slot = slots[at & (slots.size() - 1)];
    if (slot.code == 0 || slot.id == id) return slot;
  }
}

void LocalForest::add_waiting() {
  const auto ends = std::span(waiting_).first(std::exchange(waiting_count_, 0));
  make_room();
  const auto slots = slots_.as<const Slot>();
  const auto vertices = vertices_.as<MergedVertex>();
  for (const MergedVertex& end : ends) __builtin_prefetch(&slots[scramble(end.id) & (slots.size() - 1)]);
  std::array<std::uint32_t, kBatch> codes;  // NOLINT(*-member-init)
  for (std::size_t i = 0; i < ends.size(); ++i) {
    Slot& slot = slot_of(ends[i].id);
    if (slot.code == 0) {
      slot = {ends[i].id, ++count_};
      vertices[count_] = ends[i];
    } else if (ends[i].least < ends[i].id) {
      vertices[slot.code].least = std::min(vertices[slot.code].least, ends[i].least);
    }
    sets_.prefetch(codes[i] = slot.code);
  }
  for (std::size_t i = 0; i < ends.size(); i += 2) sets_.unite(codes[i], codes[i + 1]);
}

// The table is at most half full, and grows while it stays within a third of what a step may hold.
void LocalForest::make_room() {
  constexpr std::size_t kFirstSlots = 8 * kBatch;
  constexpr std::size_t kMostSlots = std::size_t{1} << 31;
  const std::size_t slots = slots_.as<Slot>().size();
  if (2 * (count_ + kBatch) < slots) return;
  const std::size_t held = slots_.size() + vertices_.size() + (sets_.limit() * sizeof(std::uint32_t));
  if (slots == 0 || (slots < kMostSlots && 2 * held <= (context_.memory.available() + held) / 3)) {
    resize_table(std::max(2 * slots, kFirstSlots));
  } else {
    flush();
    std::ranges::fill(slots_.as<Slot>(), Slot{});
    sets_ = DisjointSets(context_.memory);
    sets_.grow(slots / 2);
  }
}

void LocalForest::resize_table(std::size_t slots) {
  const Buffer old = std::exchange(slots_, Buffer(context_.memory, slots * sizeof(Slot)));
  for (const Slot& slot : old.as<const Slot>()) {
    if (slot.code != 0) slot_of(slot.id) = slot;
  }
  vertices_.resize(slots / 2 * sizeof(MergedVertex));
  sets_.grow(slots / 2);
}

void LocalForest::flush() {
  const auto vertices = vertices_.as<MergedVertex>();
  // Each root first becomes the vertex of its whole component.
  sets_.for_each([&](std::uint32_t code, std::uint32_t root) {
    MergedVertex& whole = vertices[root];
    const MergedVertex part = vertices[code];
    whole.least = std::min(whole.least, part.least);
    if (scramble(part.id ^ seed_) < scramble(whole.id ^ seed_)) whole.id = part.id;
  });
  sets_.for_each([&](std::uint32_t code, std::uint32_t root) { vertices[code] = vertices[root]; });

  constexpr std::size_t kAhead = 32;
  constexpr std::size_t kBetweenPolls = 1 << 14;
  const auto slots = slots_.as<const Slot>();
  for (std::size_t at = 0; at < slots.size(); ++at) {
    __builtin_prefetch(&vertices[slots[(at + kAhead) & (slots.size() - 1)].code]);
    if (const Slot slot = slots[at]; slot.code != 0) store_.add(slot.id, vertices[slot.code]);
    if (at % kBetweenPolls == 0) context_.world.poll();
  }
  count_ = 0;
}

void LocalForest::finish() {
  if (waiting_count_ > 0) add_waiting();
  flush();
}

}  // namespace rankfold
