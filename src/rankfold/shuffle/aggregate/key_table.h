// The hash table of an aggregation: open addressing, with short keys and small states in the slot.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "rankfold/base/hash.h"
#include "rankfold/base/pages.h"
#include "rankfold/shuffle/aggregate/folder.h"

namespace rankfold {

// A key in two words. The top byte of `high` is the size plus one for a key of up to 15 bytes, which fill the
// rest. For a longer key it is 0xFF, the rest of `high` is its hash, and `low` points at its size and bytes.
struct SlotKey {
  static constexpr std::size_t kLongestShort = 15;
  static constexpr std::uint64_t kLongMark = std::uint64_t{0xFF} << 56;
  static constexpr std::size_t kSizeField = sizeof(std::uint64_t);

  // Reads 16 bytes at `bytes`.
  static SlotKey from_short(const char* bytes, std::size_t size) {
    static constexpr std::array<std::uint64_t, 4> kOnesThenZeros{~std::uint64_t{0}, ~std::uint64_t{0}, 0, 0};
    const char* const mask = reinterpret_cast<const char*>(kOnesThenZeros.data()) + 16 - size;
    return {load<std::uint64_t>(bytes) & load<std::uint64_t>(mask),
            (load<std::uint64_t>(bytes + 8) & load<std::uint64_t>(mask + 8)) | ((size + 1) << 56)};
  }
  // `field` has room for the size, and is followed by the key and padding. It must outlive the result, which
  // is of use only after settle(): reading bytes that were stored a moment ago would stall.
  static SlotKey unsettled(char* field, std::size_t size) {
    store(field, std::uint64_t{size});
    return {reinterpret_cast<std::uintptr_t>(field), kLongMark};
  }
  void settle() {
    if (!is_long()) return;
    const std::string_view text = bytes();
    if (text.size() <= kLongestShort) {
      *this = from_short(text.data(), text.size());
    } else {
      high = kLongMark | (hash_bytes(text) >> 8);
    }
  }

  bool is_long() const { return high >= kLongMark; }
  // A view into this object, or of the long key.
  std::string_view bytes() const {
    if (!is_long()) return {reinterpret_cast<const char*>(this), (high >> 56) - 1};
    const auto* const field = reinterpret_cast<const char*>(low);  // NOLINT(performance-no-int-to-ptr)
    return {field + kSizeField, load<std::uint64_t>(field)};
  }
  std::uint64_t hash() const {
    return folded_multiply((is_long() ? 0 : low) ^ 0xfe9d8c35a7f1b4c9, high ^ 0x93e0c6a5d27b1f87);
  }

  std::uint64_t low;
  std::uint64_t high;  // 0 in an empty slot.
};

struct KeyedBytes {
  SlotKey key;
  const char* bytes;
};

// Takes keys with their encoded states. The keys' hashes come with them.
using StateSink = std::function<void(std::span<const Record> records, const std::uint64_t* hashes)>;

class KeyTable {
 public:
  static constexpr std::size_t kLargestBatch = 512;

  // A table holds at most about `most_bytes`, but always has room for one batch.
  KeyTable(PagePool& pool, Folder& folder, std::size_t most_bytes);
  KeyTable(const KeyTable&) = delete;
  KeyTable& operator=(const KeyTable&) = delete;
  ~KeyTable();

  std::size_t batch_size() const { return batch_size_; }
  std::size_t size() const { return size_; }
  std::size_t slot_bytes() const { return slots_.size(); }

  // Whether another batch fits as the table is, and whether it would after grow().
  bool has_room() const;
  bool can_grow() const;
  // A large table takes long, so it calls `poll` now and then.
  void grow(const std::function<void()>& poll);
  // Empty tables only. Tables of different levels place keys independently of each other and of the buckets,
  // since pouring one table into another that agrees with it takes quadratic time.
  void set_level(unsigned level) { multiplier_ = scramble(2 * level) | 1; }

  // The state of a settled key, or null. It stays in its place for as long as moves() is the same.
  char* find(SlotKey key) const;
  std::uint64_t moves() const { return moves_; }

  // These settle the keys.
  void fold_inputs(std::span<KeyedBytes> batch);
  void merge_states(std::span<KeyedBytes> batch);
  // Makes a state of each input and hands it straight on.
  void pass_through(std::span<KeyedBytes> batch, const StateSink& sink);
  // Hands on every key and empties the table.
  void drain(const StateSink& sink);

 private:
  // Where a key's search begins: at a pair of slots, which for small states is one cache line.
  struct Homes {
    char* first;
    std::uint64_t multiplier;
    unsigned shift;
    std::size_t pair_size;

    char* operator()(const SlotKey& key) const {
      return first + (((key.hash() * multiplier) >> shift) * pair_size);
    }
  };

  Homes homes() const { return {slots_.data(), multiplier_, 65 - bits_, 2 * stride_}; }
  SlotKey& key_at(char* slot) const { return *reinterpret_cast<SlotKey*>(slot); }
  // What a slot holds after its key, if its state is apart.
  static char*& pointer_at(char* place) { return *reinterpret_cast<char**>(place); }
  char* state_at(char* slot) const {
    return apart_size_ == 0 ? slot + sizeof(SlotKey) : pointer_at(slot + sizeof(SlotKey));
  }
  std::size_t capacity() const { return std::size_t{1} << bits_; }
  std::size_t bytes() const;
  template <class F>
  void for_each_slot(std::span<char> slots, F f) const;
  std::pair<Folder::Updates, Folder::Updates> find_states(std::span<KeyedBytes> batch);
  char* take_room(std::vector<Page>& pages, std::size_t size);
  char* place_state(char* slot);
  std::uint64_t keep_long_key(std::string_view bytes);
  inline void fetch_more(char* home, const SlotKey& key) const;
  inline char* probe(char* slot, SlotKey key) const;
  void empty_pages();
  void account_for_heap(Folder::Updates starts, std::span<const KeyedBytes> batch);
  void hand_on(std::size_t count, const StateSink& sink);

  PagePool& pool_;
  Folder& folder_;
  std::size_t most_bytes_;
  std::size_t batch_size_;
  // Large states lie apart from their slots, without gaps and in order of arrival, which keeps the frequent
  // ones together. This is the size of each, or 0 if they are small.
  std::size_t apart_size_;
  std::size_t stride_;
  std::uint64_t multiplier_ = 0;
  unsigned bits_;
  Buffer slots_;
  std::size_t size_ = 0;
  std::uint64_t moves_ = 0;
  std::vector<Page> long_keys_;
  std::vector<Page> large_states_;
  std::size_t page_bytes_ = 0;  // Of both.
  // States that own memory: what they held when last measured, and a guess at what they have gained since.
  Lease heap_;
  std::size_t unmeasured_ = 0;

  std::array<Folder::Update, kLargestBatch> starts_{};
  std::array<Folder::Update, kLargestBatch> adds_{};
  std::array<char*, kLargestBatch> leaving_{};  // Slots.
  std::array<char*, kLargestBatch> states_{};
  std::array<Record, kLargestBatch> records_{};
  std::array<std::uint64_t, kLargestBatch> hashes_{};
  Buffer encoded_;
};

}  // namespace rankfold
