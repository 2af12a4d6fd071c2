// Hashes the n-grams of a text's words, for a MinHash, at a cost that does not grow with n.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "rankfold/sketch/minhash.h"

namespace rankfold {

// Words are those of Tokenizer(). A text with fewer than n is one n-gram. A text without any is one n-gram
// too, which is made of its bytes.
class NgramHasher {
 public:
  static constexpr std::uint64_t kMostWords = 256;

  // Throws UsageError unless `words`, the n, is from 1 to kMostWords.
  explicit NgramHasher(std::uint64_t words);

  // Gives a hash for each n-gram of `text`, which is valid UTF-8, to `take`, some thousands at a time.
  void hash(std::string_view text, const std::function<void(std::span<const std::uint64_t>)>& take);

  MinHash sketch(std::string_view text);

 private:
  // The hashes of the n-grams that end at prefixes_[words_] to prefixes_[last].
  std::span<const std::uint64_t> ngrams_up_to(std::size_t last);

  std::size_t words_;
  std::uint64_t power_ = 1;  // The polynomial's base to the power of words_.
  // A polynomial of the hashes of all words up to each. An n-gram is the difference of two of them.
  std::vector<std::uint64_t> prefixes_;
  std::vector<std::uint64_t> hashes_;
};

}  // namespace rankfold
