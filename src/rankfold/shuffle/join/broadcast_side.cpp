#include "rankfold/shuffle/join/broadcast_side.h"

#include <array>

#include "rankfold/base/hash.h"
#include "rankfold/shuffle/sort/sorted_reader.h"

namespace rankfold {
namespace {

std::unique_ptr<Spool> gather_pages(Context& context, RecordStore& store) {
  // This rank's records, all ranks' as they arrive, and those again by rank.
  const Lease lease(context.memory, store.bytes() + (2 * context.world.sum(store.bytes())));
  std::string own;
  own.reserve(store.bytes());
  for (const std::unique_ptr<Spool> pages = store.take_pages(); !pages->empty();) own += pages->pop().bytes();
  auto all = std::make_unique<Spool>(context.pool);
  Page page;
  for (const std::string& records : context.world.all_gather(own)) {
    framing::for_each(records, [&](const Record& /*record*/, std::string_view framed) {
      if (page.room() < framed.size()) all->push(std::exchange(page, context.pool.allocate(framed.size())));
      page.append(framed);
    });
  }
  all->push(std::move(page));
  return all;
}

std::uint64_t hint_bits(std::uint64_t hash) {
  const auto bit = [&](unsigned shift) { return std::uint64_t{1} << ((hash >> shift) % 64); };
  return bit(0) | bit(6) | bit(12);
}

}  // namespace

BroadcastSide::BroadcastSide(Context& context, RecordStore& store)
    : records_(context.memory, context.world.sum(store.bytes()) + framing::kLongHeader),
      slots_(context.memory, ((2 * context.world.sum(store.count())) + 1) * sizeof(Slot)),
      hints_(context.memory, divide_up(slots_.as<Slot>().size(), 8) * sizeof(std::uint64_t)) {
  SortedCursor cursor(context.world, context.pool);
  cursor.start(gather_pages(context, store));
  const auto offset_of = [&](const char* at) { return static_cast<std::uint32_t>(at - records_.data()); };
  for (char* end = records_.data(); !cursor.at_end(); cursor.advance()) {
    const std::uint64_t hash = hash_bytes(cursor.record().key);
    Slot& slot = slot_of(cursor.record().key, hash);
    hint_of(hash) |= hint_bits(hash);
    if (slot.end == 0) slot = {static_cast<std::uint32_t>(hash), offset_of(end), 0};
    end = framing::put(end, cursor.record());
    slot.end = offset_of(end);
  }
}

BroadcastSide::Slot& BroadcastSide::slot_of(std::string_view key, std::uint64_t hash) const {
  const std::span<Slot> slots = slots_.as<Slot>();
  for (std::size_t index = scale_hash(hash, slots.size());;
       index = index + 1 == slots.size() ? 0 : index + 1) {
    Slot& slot = slots[index];
    if (slot.end == 0) return slot;
    if (slot.tag == static_cast<std::uint32_t>(hash) && framing::get(records_.data() + slot.begin).key == key)
      return slot;
  }
}

std::uint64_t& BroadcastSide::hint_of(std::uint64_t hash) const {
  const std::span<std::uint64_t> hints = hints_.as<std::uint64_t>();
  return hints[scale_hash(hash, hints.size())];
}

std::string_view BroadcastSide::find(std::string_view key, std::uint64_t hash) const {
  if ((hint_bits(hash) & ~hint_of(hash)) != 0) return {};
  const Slot& slot = slot_of(key, hash);
  return {records_.data() + slot.begin, slot.end - slot.begin};
}

std::string_view BroadcastSide::find(std::string_view key) const { return find(key, hash_bytes(key)); }

// In a large side a look-up misses the cache in the slot and in the record. Each loop fetches what the next
// one needs.
void BroadcastSide::find(std::span<const Record> records, std::span<std::string_view> found) const {
  constexpr std::size_t kCached = 256 * kKiB;
  const std::span<const Slot> slots = slots_.as<const Slot>();
  std::array<std::uint64_t, kBatch> hashes;  // NOLINT(*-member-init)
  for (std::size_t i = 0; i < records.size(); ++i) hashes[i] = hash_bytes(records[i].key);
  if (records_.size() > kCached) {
    const std::span<const std::uint64_t> used = std::span(hashes).first(records.size());
    for (const std::uint64_t hash : used) {
      __builtin_prefetch(&hint_of(hash));
      __builtin_prefetch(&slots[scale_hash(hash, slots.size())]);
    }
    for (const std::uint64_t hash : used) {
      // The key's slot is often the one after its first.
      const Slot* slot = &slots[scale_hash(hash, slots.size())];
      slot += slot->tag != static_cast<std::uint32_t>(hash) && slot != &slots.back() ? 1 : 0;
      __builtin_prefetch(records_.data() + slot->begin);
      __builtin_prefetch(records_.data() + slot->end + 16);
    }
  }
  for (std::size_t i = 0; i < records.size(); ++i) found[i] = find(records[i].key, hashes[i]);
}

}  // namespace rankfold
