// Union-find on small integers, in four bytes for each integer up to the largest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "rankfold/base/memory.h"

namespace rankfold {

// A member's parent is never larger than the member, so the root of a set is its least member.
class DisjointSets {
 public:
  struct Counts {
    std::uint32_t members = 0;
    std::uint32_t sets = 0;
  };
  struct Numbered {
    Buffer sets;  // For each integer, the number of its set, or 0 if it is no member.
    std::uint32_t count;
  };

  explicit DisjointSets(Memory& memory) : buffer_(memory) {}

  // The integers below this may be members.
  std::size_t limit() const { return entries().size(); }
  void grow(std::size_t limit) { buffer_.resize(limit * sizeof(std::uint32_t)); }
  void prefetch(std::uint32_t member) const { __builtin_prefetch(&entries()[member]); }

  // Makes both members of one set, and returns whether they were not yet. It is Rem's algorithm: of the two
  // paths to the roots, the one with the larger parent is hung under the other, and then followed.
  bool unite(std::uint32_t a, std::uint32_t b) {
    std::uint32_t* const entry = entries().data();
    std::uint32_t above_a = entry[a];
    std::uint32_t above_b = entry[b];
    if (above_a == above_b && above_a != kAbsent) return false;
    const bool is_new = above_a == kAbsent || above_b == kAbsent;
    entry[a] = above_a = above_a == kAbsent ? ~a : above_a;
    entry[b] = above_b = above_b == kAbsent ? ~b : above_b;
    while (above_a != above_b) {
      if (above_a > above_b) {
        std::swap(a, b);
        std::swap(above_a, above_b);
      }
      entry[a] = above_b;
      if (~above_a == a) return true;
      a = ~above_a;
      above_a = entry[a];
    }
    return is_new;
  }

  // Calls f(member, the root of its set) for all members, in ascending order.
  template <class F>
  void for_each(F f) {
    const std::span<std::uint32_t> entry = entries();
    for (std::uint32_t member = 0; member < entry.size(); ++member) {
      if (entry[member] == kAbsent) continue;
      entry[member] = entry[~entry[member]];
      f(member, ~entry[member]);
    }
  }

  Counts count() const {
    Counts counts;
    for (std::uint32_t member = 0; const std::uint32_t entry : entries()) {
      counts.members += entry != kAbsent ? 1 : 0;
      counts.sets += entry == ~member++ ? 1 : 0;
    }
    return counts;
  }

  // Numbers the sets from 1, in the same memory.
  Numbered number_sets() && {
    const std::span<std::uint32_t> entry = entries();
    std::uint32_t sets = 0;
    for (std::uint32_t member = 0; member < entry.size(); ++member) {
      if (entry[member] != kAbsent) entry[member] = entry[member] == ~member ? ++sets : entry[~entry[member]];
    }
    return {std::move(buffer_), sets};
  }

 private:
  // An entry is the complement of the member's parent, so that fresh memory holds no members.
  static constexpr std::uint32_t kAbsent = 0;

  std::span<std::uint32_t> entries() const { return buffer_.as<std::uint32_t>(); }

  Buffer buffer_;
};

}  // namespace rankfold
