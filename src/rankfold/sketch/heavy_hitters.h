// A Count-Min sketch that also remembers which keys may be the most frequent. Every key whose count is
// above threshold() is among them, however the input was divided between the sketches that were merged.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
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
  explicit HeavyHitters(std::uint64_t width = CountMin::kDefaultWidth, std::uint64_t rows = 10);

  void add(std::string_view key, std::uint64_t weight = 1) {
    const std::uint64_t hash = hash_key(key).first;
    counts_.note_addition(weight);
    Pending& pending = pending_[hash % kPendingSlots];
    if (pending.hash == hash) {
      pending.weight += weight;
    } else if (counts_.raise(hash, weight) > threshold_) {
      remember(key, hash);
    }
  }

  // Throws unless the widths are equal.
  void merge(const HeavyHitters& other);

  // Merges a set of sketches into each of them, without moving any whole. `best` gets this sketch's keys with
  // their upper bounds, and returns the `count` distinct keys of the whole set whose bounds are highest.
  using Bounds = std::vector<std::pair<std::string_view, std::uint64_t>>;
  using Best = std::function<std::vector<std::string>(const Bounds& own, std::uint64_t count)>;
  void merge_all(const CountMin::Sum& sum, const Best& best);

  // By count descending, then by key.
  std::vector<Row> top(std::uint64_t rows) const;
  // Whether top(rows) may lack a key that is more frequent than one it lists, or list one that is only noise.
  bool is_too_small_for(std::uint64_t rows) const;
  std::uint64_t threshold() const { return threshold_; }
  const CountMin& counts() const;

  // About what it holds when full, for keys of up to 100 bytes.
  std::size_t heap_bytes() const;

  // The counts' own bytes, then, in 64 bits each, the capacity, the threshold, and each remembered key's
  // length followed by the key.
  std::size_t encoded_size() const;
  void encode(char* out) const;
  static HeavyHitters decode(std::string_view bytes);

 private:
  // The weight of a remembered key that its counters have yet to get. It saves frequent keys four updates
  // and a search. An unused slot holds a hash that belongs in another slot.
  struct Pending {
    std::uint64_t hash;
    std::uint64_t weight;
  };
  static constexpr std::size_t kPendingSlots = 4096;
  struct Candidate;

  std::vector<Candidate> candidates() const;
  void remember(std::string_view key, std::uint64_t hash);
  void forget_all_but_the_best();
  void settle() const;

  mutable CountMin counts_;
  mutable std::vector<Pending> pending_;
  std::uint64_t capacity_;  // Up to twice as many keys are held.
  std::uint64_t threshold_ = 0;
  std::unordered_map<std::uint64_t, std::string> keys_;  // By hash.
};

}  // namespace rankfold
