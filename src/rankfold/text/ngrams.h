// The n-grams of a text: each n words that follow one another, joined by a space.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/text/tokenizer.h"

namespace rankfold {

// One object serves any number of texts in turn. No word has a space in it, so an n-gram can be split again.
class Ngrams {
 public:
  static constexpr std::uint64_t kMostWords = 1000;

  // What an n-gram stays within. In a kText, a line end parts two words as a space does.
  enum class Within : std::uint8_t { kText, kLine };

  // Throws unless `n` is from 1 to kMostWords.
  explicit Ngrams(std::size_t n, Tokenizer tokenizer = Tokenizer(), Within within = Within::kText);

  std::size_t n() const { return n_; }
  const Tokenizer& tokenizer() const { return tokenizer_; }

  // Calls f(ngram) for each n-gram in order; fewer than n words have none. `ngram` is valid only during the
  // call. `text` is as for Tokenizer::for_each.
  template <class F>
  void for_each(std::string_view text, F&& f) {
    scan(text, [&f](Batch batch) {
      for (const std::string_view ngram : batch) f(ngram);
    });
  }

 private:
  using Batch = std::span<const std::string_view>;

  void scan(std::string_view text, const std::function<void(Batch)>& take);
  std::size_t keep_last(std::size_t kept, std::size_t words, std::size_t next_size);

  std::size_t n_;
  Tokenizer tokenizer_;
  Within within_;
  // The latest words, each with a space after it, so that every n-gram is a view of them.
  std::string letters_;
  std::vector<std::size_t> starts_;  // Of each of those words, and of the next.
  std::vector<std::string_view> batch_;
};

}  // namespace rankfold
