// A Count-Min sketch that also remembers which keys may be the most frequent. Every key whose count is
// above threshold() is among them, however the input was divided between the sketches that were merged.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/sketch/count_min.h"

namespace rankfold {

class HeavyHitters {
 public:
  struct Row {
    std::string key;
    Estimate count;
  };

  // Remembers a key for every 32 of `width`, and at least 8 for each of the `rows` that top() will list.
  // Of long keys it remembers fewer, but at least 2 for each row. That depends on no budget.
  explicit HeavyHitters(std::uint64_t width = CountMin::kDefaultWidth, std::uint64_t rows = 10);

  void add(std::string_view key, std::uint64_t weight = 1) {
    const std::uint64_t hash = hash_key(key).first;
    counts_.note_addition(weight);
    if (key.size() > Waiting::kLongestKey) {
      count_long(key, hash, weight);
    } else if (slots_.size() == kLeastSlots) {
      // A small table is in the cache, and has most keys, so there is nothing to wait for.
      count(key, hash, weight);
    } else {
      fetch_early(&home_of(hash));
      counts_.prefetch(hash);
      Waiting& oldest = queue_[queued_++ % queue_.size()];
      count(oldest);
      oldest.hash = hash;
      oldest.weight = weight;
      oldest.size = key.size();
      copy_bytes(oldest.key.data(), key);
    }
  }

  // Throws unless the widths are equal.
  void merge(const HeavyHitters& other);

  // Merges a set of sketches into each of them, without moving any whole. `best` gets this sketch's keys with
  // their upper bounds, and returns the `count` distinct keys of the whole set whose bounds are highest.
  // `best_sizes` returns only their lengths. Both give the highest first.
  using Bounds = std::vector<std::pair<std::string_view, std::uint64_t>>;
  using Best = std::function<std::vector<std::string>(const Bounds& own, std::uint64_t count)>;
  using BestSizes = std::function<std::vector<std::uint64_t>(const Bounds& own, std::uint64_t count)>;
  void merge_all(const CountMin::Sum& sum, const Best& best, const BestSizes& best_sizes);

  // By count descending, then by key.
  std::vector<Row> top(std::uint64_t rows) const;
  // Whether top(rows) may lack a key that is more frequent than one it lists, or list one that is only noise.
  bool is_too_small_for(std::uint64_t rows) const;
  std::uint64_t threshold() const;
  const CountMin& counts() const;

  // About what it holds when full, for keys of up to 100 bytes.
  std::size_t heap_bytes() const;
  // The most that the remembered keys can take, if none is longer than `longest`.
  std::size_t most_key_bytes(std::size_t longest) const;
  // Calls f(held, most) before the keys' memory grows well past what it was at the last call. `most` is what
  // it can come to with keys of the lengths seen so far. f may throw. Copies of the sketch call it too.
  using KeyWatcher = std::function<void(std::size_t held, std::size_t most)>;
  void watch_keys(KeyWatcher f) { watcher_ = std::move(f); }

  // The counts' own bytes, then, in 64 bits each, the capacity, the threshold, and each remembered key's
  // length followed by the key.
  std::size_t encoded_size() const;
  void encode(char* out) const;
  static HeavyHitters decode(std::string_view bytes);

 private:
  // A remembered key's hash, and the weight that its counters have yet to get: frequent keys cost one
  // addition.
  struct Slot {
    std::uint64_t hash;
    std::uint64_t pending;
  };
  // A key waits while its slot and counters are fetched into the cache.
  struct Waiting {
    static constexpr std::size_t kLongestKey = 104;

    std::uint64_t hash;
    std::uint64_t weight;  // 0 if there is none.
    std::size_t size;
    std::array<char, kLongestKey> key;
  };
  struct Candidate {
    std::uint64_t high;  // As of the last update_bounds().
    std::uint64_t hash;
    std::string key;

    // The best come first.
    bool operator<(const Candidate& other) const {
      return high != other.high ? high > other.high : key < other.key;
    }
  };

  static constexpr std::size_t kLeastSlots = 2048;

  Slot& home_of(std::uint64_t hash) const { return slots_[hash & (slots_.size() - 1)]; }

  void count(std::string_view key, std::uint64_t hash, std::uint64_t weight) const {
    if (Slot& home = home_of(hash); home.hash == hash) {
      home.pending += weight;
    } else if (weight != 0 && counts_.raise(hash, weight) > threshold_) {
      remember(key, hash);
    }
  }
  void count(const Waiting& waiting) const {
    count({waiting.key.data(), waiting.size}, waiting.hash, waiting.weight);
  }

  void count_long(std::string_view key, std::uint64_t hash, std::uint64_t weight) const;

  std::size_t key_allowance() const;
  bool has_room(std::size_t keys, std::size_t bytes) const;
  void forget_long_keys() const;
  Slot& find(std::uint64_t hash) const;
  void remember(std::string_view key, std::uint64_t hash) const;
  void flush_pending() const;
  void update_bounds() const;
  void rebuild() const;
  void settle() const;
  void rank() const;

  std::uint64_t capacity_;    // Up to twice as many keys are held.
  std::uint64_t least_keys_;  // So many are kept, however long they are.
  KeyWatcher watcher_;
  // Reading a sketch first finishes the additions that are under way.
  mutable CountMin counts_;
  mutable std::uint64_t threshold_ = 0;
  mutable std::vector<Candidate> candidates_;
  mutable std::size_t key_bytes_ = 0;
  mutable std::size_t kept_bytes_ = 0;  // What forget_long_keys() last left; 0 until it is needed.
  mutable std::size_t longest_key_ = 0;
  mutable std::size_t watched_bytes_ = 0;
  mutable std::vector<Slot> slots_;  // Open addressing; a hash of 0 is free.
  mutable std::array<Waiting, 8> queue_{};
  std::size_t queued_ = 0;
};

}  // namespace rankfold
