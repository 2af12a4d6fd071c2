// A set of words that every rank holds whole, in their own bytes and about seven more each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "rankfold/dataset/job.h"
#include "rankfold/record/integer.h"

namespace rankfold {

class WordSet {
 public:
  WordSet() = default;
  // Collective. `words` are ordered. Refuses them if they do not fit the budget beside `other_bytes` of the
  // job's; `what` begins that message.
  WordSet(Job& job, const Dataset<std::string_view>& words, std::string_view what,
          std::size_t other_bytes = 0);

  std::size_t bytes() const { return letters_.size() + slots_.size(); }

  // Where the word first stands. Places ascend in the order of the dataset.
  std::optional<std::uint32_t> place_of(std::string_view word) const;
  bool contains(std::string_view word) const { return end_ != 0 && place_of(word).has_value(); }

  // Calls f(word, place) in the order of the dataset, also for repeats.
  template <class F>
  void for_each(F f) const {
    for (std::size_t place = 0; place < end_;) {
      const std::string_view word = word_at(place);
      f(word, static_cast<std::uint32_t>(place));
      place = static_cast<std::size_t>(word.data() - letters_.data()) + word.size();
    }
  }

 private:
  std::string_view word_at(std::size_t place) const {
    const char* at = letters_.data() + place;
    const std::uint64_t size = get_unsigned(at);
    return {at, size};
  }
  std::uint32_t tag_of(std::uint64_t hash) const { return static_cast<std::uint32_t>(hash) & ~place_mask_; }
  std::uint32_t& slot_for(std::string_view word, std::uint64_t hash) const;

  Buffer letters_;  // Each word follows its length.
  std::size_t end_ = 0;
  // By linear probing. A slot is 0, or a place plus one below some bits of the word's hash.
  Buffer slots_;
  std::uint32_t place_mask_ = 0;
};

}  // namespace rankfold
