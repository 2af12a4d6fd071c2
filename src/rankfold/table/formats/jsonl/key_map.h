// The keys that a JSON object may have, each with what it leads to.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "rankfold/base/hash.h"

namespace rankfold {

// Rows mostly have their keys in one order, so a search starts after the last match. Many keys are hashed
// too.
template <class Node>
class JsonKeyMap {
 public:
  bool empty() const { return entries_.empty(); }

  // `key` is new, and outlives the map.
  void add(std::string_view key, Node* node) {
    entries_.push_back({key, node});
    if (entries_.size() <= kMostSearched) return;
    const bool grows = 2 * entries_.size() > slots_.size();
    if (grows) slots_.assign(std::bit_ceil(3 * entries_.size()), kFree);
    for (std::size_t i = grows ? 0 : entries_.size() - 1; i < entries_.size(); ++i)
      slot_of(entries_[i].key) = static_cast<std::uint32_t>(i);
  }

  // Null if no key `matches`. key() returns the one that would, and is called only if it must be hashed.
  template <class Matches, class Key>
  Node* find(Matches matches, Key key) {
    if (!slots_.empty()) {
      if (matches(entries_[next_].key)) return take().node;
      const std::uint32_t position = slot_of(key());
      if (position == kFree) return nullptr;
      next_ = position;
      return take().node;
    }
    for (std::size_t left = entries_.size(); left > 0; --left) {
      if (const Entry& entry = take(); matches(entry.key)) return entry.node;
    }
    return nullptr;
  }

  Node* find(std::string_view key) {
    return find([key](std::string_view known) { return known == key; }, [key] { return key; });
  }

 private:
  static constexpr std::size_t kMostSearched = 8;
  static constexpr std::uint32_t kFree = ~std::uint32_t{0};

  struct Entry {
    std::string_view key;
    Node* node;
  };

  std::uint32_t& slot_of(std::string_view key) {
    for (std::uint64_t at = hash_bytes(key);; ++at) {
      std::uint32_t& slot = slots_[at & (slots_.size() - 1)];
      if (slot == kFree || entries_[slot].key == key) return slot;
    }
  }

  const Entry& take() {
    const Entry& entry = entries_[next_];
    next_ = next_ + 1 == entries_.size() ? 0 : next_ + 1;
    return entry;
  }

  std::vector<Entry> entries_;
  std::size_t next_ = 0;
  std::vector<std::uint32_t> slots_;  // Positions of entries, by hash. At most half are in use.
};

}  // namespace rankfold
