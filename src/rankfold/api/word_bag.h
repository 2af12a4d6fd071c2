// The different words of one text, such as an article, with their counts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/table/word_label.h"
#include "rankfold/text/tokenizer.h"

namespace rankfold {

// One bag serves any number of texts in turn, without allocating. A text with very many different words is
// read several times, each time for a range of their hashes, so the bag stays within a few times its size.
class WordBag {
 public:
  explicit WordBag(Tokenizer tokenizer = Tokenizer()) : tokenizer_(tokenizer) {}

  // Calls f(word, count) for each different word of `text`, and returns the sum of the counts.
  template <class F>
  std::uint64_t for_each(std::string_view text, F&& f) {
    for (Hashes hashes;; hashes.first += hashes.span + 1) {
      const std::uint64_t total = fill(text, hashes);
      for (const Entry& entry : entries_) f(word_of(entry), entry.count);
      if (hashes.span == ~hashes.first) return total;
    }
  }

 private:
  struct Entry {
    std::uint64_t hash;
    std::size_t start;
    std::size_t size;
    std::uint64_t count;
  };

  // From `first` to `first + span`.
  struct Hashes {
    std::uint64_t first = 0;
    std::uint64_t span = ~std::uint64_t{0};

    bool contains(std::uint64_t hash) const { return hash - first <= span; }
  };

  std::string_view word_of(const Entry& entry) const { return {letters_.data() + entry.start, entry.size}; }
  // Narrows `hashes` until their words fit.
  std::uint64_t fill(std::string_view text, Hashes& hashes);
  std::size_t keep_only(Hashes hashes);
  std::uint32_t& slot_for(std::string_view word, std::uint64_t hash);
  void resize_slots(std::size_t count);

  Tokenizer tokenizer_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> slots_;  // An entry's index plus one, by linear probing.
  std::string letters_;
};

}  // namespace rankfold
