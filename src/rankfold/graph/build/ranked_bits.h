// A set of integers that numbers its members in ascending order, in two bits for each possible member.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "rankfold/graph/build/links.h"

namespace rankfold {

// A view of zeroed memory that someone else owns.
class RankedBits {
 public:
  struct Word {
    std::uint64_t bits;
    std::uint64_t before;  // The members in earlier words.
  };

  // The memory for members below `limit`. rank(limit) is valid too.
  static constexpr std::size_t bytes_for(std::uint64_t limit) { return ((limit / 64) + 1) * sizeof(Word); }

  RankedBits() = default;
  explicit RankedBits(std::span<Word> words) : words_(words) {}

  void insert(std::uint64_t value) const { words_[value / 64].bits |= bit(value); }
  // For memory that other ranks write too.
  void insert_shared(std::uint64_t value) const {
    const std::atomic_ref bits(words_[value / 64].bits);
    if ((bits.load(std::memory_order_relaxed) & bit(value)) == 0) {
      bits.fetch_or(bit(value), std::memory_order_relaxed);
    }
  }

  bool contains(std::uint64_t value) const { return (words_[value / 64].bits & bit(value)) != 0; }

  // Ends insertion; the functions below are valid after it.
  void number_members() const {
    std::uint64_t count = 0;
    for (Word& word : words_) {
      word.before = count;
      count += count_bits(word.bits);
    }
  }

  std::uint64_t size() const { return words_.back().before + count_bits(words_.back().bits); }

  // How many members are below `value`.
  std::uint64_t rank(std::uint64_t value) const {
    const Word& word = words_[value / 64];
    return word.before + count_bits(word.bits & (bit(value) - 1));
  }

  // The same for many values, several times faster.
  void rank(std::span<const std::uint32_t> values, std::uint64_t* ranks) const;

  // The member whose rank is `number`.
  std::uint64_t select(std::uint64_t number) const {
    const auto word = std::ranges::upper_bound(words_, number, {}, &Word::before) - 1;
    std::uint64_t bits = word->bits;
    for (std::uint64_t skip = number - word->before; skip > 0; --skip) bits &= bits - 1;
    return (static_cast<std::uint64_t>(word - words_.begin()) * 64) +
           static_cast<unsigned>(std::countr_zero(bits));
  }

  // Calls f(member) for the members with these ranks, in order.
  template <class F>
  void for_each(VertexRange ranks, F f) const {
    if (ranks.size() == 0) return;
    const std::uint64_t first = select(ranks.first);
    std::size_t at = first / 64;
    std::uint64_t bits = words_[at].bits & ~(bit(first) - 1);
    for (std::uint64_t left = ranks.size(); left > 0; --left, bits &= bits - 1) {
      while (bits == 0) bits = words_[++at].bits;
      f((at * 64) + static_cast<unsigned>(std::countr_zero(bits)));
    }
  }

 private:
  static constexpr std::uint64_t bit(std::uint64_t value) { return std::uint64_t{1} << (value % 64); }

  // std::popcount is a library call on baseline x86-64, and several times slower than this.
  static constexpr std::uint64_t count_bits(std::uint64_t bits) {
    bits -= (bits >> 1) & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + ((bits >> 2) & 0x3333333333333333);
    return (((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101) >> 56;
  }

  std::span<Word> words_;
};

}  // namespace rankfold
