// The small side of a join, whole on every rank.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "rankfold/runtime/context.h"
#include "rankfold/shuffle/record_store.h"

namespace rankfold {

class BroadcastSide {
 public:
  // Collective. Empties the store, which holds under 2 GiB over all ranks.
  BroadcastSide(Context& context, RecordStore& store);

  // The framed records that have `key`, in order; empty if there are none.
  std::string_view find(std::string_view key) const;
  // Likewise for the keys of up to kBatch records, which is faster than one at a time.
  static constexpr std::size_t kBatch = 64;
  void find(std::span<const Record> records, std::span<std::string_view> found) const;

 private:
  struct Slot {
    std::uint32_t tag;  // Bits of the hash that the slot's place does not tell.
    std::uint32_t begin;
    std::uint32_t end;  // 0 in an empty slot.
  };

  // The key's slot, or the empty one where it belongs.
  Slot& slot_of(std::string_view key, std::uint64_t hash) const;

  std::uint64_t& hint_of(std::uint64_t hash) const;
  std::string_view find(std::string_view key, std::uint64_t hash) const;

  Buffer records_;
  Buffer slots_;
  Buffer hints_;  // A Bloom filter of one word a key, which spares most absent keys a walk through the slots.
};

}  // namespace rankfold
