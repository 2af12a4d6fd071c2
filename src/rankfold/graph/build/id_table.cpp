#include "rankfold/graph/build/id_table.h"

#include <array>
#include <utility>

#include "rankfold/base/hash.h"

namespace rankfold {
namespace {

constexpr std::size_t kFirstSlots = 4 * IdTable::kBatch;

}  // namespace

IdTable::IdTable(Memory& memory)
    : memory_(&memory), slots_(memory, kFirstSlots * sizeof(Slot)), entries_(memory) {}

// The first slot from `from` on that is empty or has this hash.
std::size_t IdTable::first_candidate(std::uint32_t hash, std::size_t from) const {
  const auto slots = slots_.as<const Slot>();
  for (;; ++from) {
    from &= slots.size() - 1;
    if (slots[from].hash == hash || slots[from].offset == 0) return from;
  }
}

// A look-up misses the cache twice, in the slot and in the id. Each loop fetches what the next one needs.
void IdTable::find_or_add(std::span<const std::string_view> ids, std::span<std::uint32_t> codes) {
  if (2 * (size_ + ids.size()) > slots_.as<Slot>().size()) grow();
  const auto slots = slots_.as<const Slot>();
  std::array<std::uint32_t, kBatch> hashes;  // NOLINT(*-member-init)
  for (std::size_t i = 0; i < ids.size(); ++i) {
    hashes[i] = static_cast<std::uint32_t>(hash_bytes(ids[i]));
    __builtin_prefetch(&slots[hashes[i] & (slots.size() - 1)]);
  }
  for (std::size_t i = 0; i < ids.size() && size_ > 0; ++i) {
    const char* const entry =
        entries_.data() + (slots[first_candidate(hashes[i], hashes[i])].offset * kAlignment);
    __builtin_prefetch(entry);
    __builtin_prefetch(entry + sizeof(Entry) + std::min(ids[i].size(), kPadding));
  }
  for (std::size_t i = 0; i < ids.size(); ++i) codes[i] = find_or_add(ids[i], hashes[i]);
}

std::uint32_t IdTable::find_or_add(std::string_view id, std::uint32_t hash) {
  const auto slots = slots_.as<Slot>();
  std::size_t at = first_candidate(hash, hash);
  for (; slots[at].offset != 0; at = first_candidate(hash, at + 1)) {
    const char* const entry = entries_.data() + (slots[at].offset * kAlignment);
    if (id_at(entry) == id) return load<Entry>(entry).code;
  }
  entries_.reserve(end_ + entry_bytes(id));
  copy_bytes(store(entries_.data() + end_, Entry{size_, static_cast<std::uint32_t>(id.size())}), id);
  slots[at] = {hash, static_cast<std::uint32_t>(end_ / kAlignment)};
  end_ += entry_bytes(id);
  return size_++;
}

void IdTable::grow() {
  const Buffer old = std::exchange(slots_, Buffer(*memory_, 2 * slots_.size()));
  const auto slots = slots_.as<Slot>();
  for (const Slot& slot : old.as<Slot>()) {
    if (slot.offset == 0) continue;
    std::size_t at = slot.hash & (slots.size() - 1);
    while (slots[at].offset != 0) at = (at + 1) & (slots.size() - 1);
    slots[at] = slot;
  }
}

}  // namespace rankfold
