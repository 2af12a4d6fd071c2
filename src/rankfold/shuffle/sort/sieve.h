// Tells early which records cannot be among the first few of their group.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "rankfold/base/bytes.h"
#include "rankfold/base/memory.h"
#include "rankfold/record/record.h"

namespace rankfold {

// A record's key is its group, and its value gives its order. For each group, a hash table has the first 16
// bytes of the `count` least values so far. A record is dropped only if its own are greater than all of them,
// so some records pass that a sort must still drop: those that tie, and those whose group found no room.
class Sieve {
 public:
  using Take = std::function<void(const Record&)>;

  // The slots of this many records are fetched together.
  static constexpr std::size_t kAtOnce = 64;

  Sieve(Memory& memory, std::uint64_t count, std::size_t most_bytes);

  // Both call take() for those framed records that pass. sift() also notes them, so it must see each only
  // once.
  void sift(std::string_view records, const Take& take);
  // Returns how many passed only for a tie.
  std::uint64_t sift_again(std::string_view records, const Take& take);
  // For up to kAtOnce records of which only the start of the value is made so far: a bit for each that may
  // pass.
  std::uint64_t screen(std::span<const Record> starts) const;

  // Whether even one group's values take more room than there is.
  bool is_useless() const { return slots_.size() == 0; }

 private:
  // A group of up to 15 bytes is its bytes and then its size plus one. A longer one is its place in
  // `long_groups_`, and its hash under a top byte of all ones. An empty slot's is zero.
  struct Name {
    std::uint64_t low;
    std::uint64_t high;
  };

  static Name name_of(std::string_view group);
  // A slot is a Name, and then a heap of values with the greatest first. Those not yet seen are all ones.
  Uint128* home_of(Name name) const;
  Name fetch(std::string_view group) const;
  Uint128* find(Name name, std::string_view group) const;
  bool claim(Uint128* slot, Name name, std::string_view group);
  void allocate(unsigned bits);
  void grow_for(std::size_t more);
  template <class Passes>
  void for_each_passing(std::string_view records, Passes passes, const Take& take);

  Memory& memory_;
  std::size_t count_;
  std::size_t most_bytes_;
  unsigned bits_ = 0;
  Buffer slots_;
  std::size_t groups_ = 0;
  Buffer long_groups_;  // Each follows its size.
  std::size_t long_bytes_ = 0;
};

}  // namespace rankfold
