// How often each text uses the same few words, and Burrows' Delta between the texts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "rankfold/dataset/job.h"

namespace rankfold {

// Every rank holds all the profiles.
class WordProfiles {
 public:
  // Each record is a text's number, a word's number, and the word's share of the text. The others are 0.
  using Shares = Dataset<std::uint64_t, std::uint64_t, double>;

  // Collective. Fails if the profiles do not fit the budget, or if no word's share differs between texts.
  WordProfiles(Job& job, const Shares& shares, std::size_t texts, std::size_t words);

  // The words that count: one whose share is the same in all texts has no z-score.
  std::size_t varying_words() const { return varying_; }
  // The mean absolute difference between the z-scores of two texts.
  double delta(std::size_t text, std::size_t other) const;

 private:
  void standardise(std::size_t word);

  std::size_t texts_;
  std::size_t words_;
  std::size_t varying_ = 0;
  Buffer scores_;  // A row of doubles for each text.
};

// Collective. The profiles of `inputs`, which are the `files` that Job::list_files() gives, over
// their most frequent words, or over those in the list `only_words` if it is named.
WordProfiles profile_files(Job& job, const std::vector<std::string>& inputs,
                           const std::vector<std::string>& files, std::uint64_t most_frequent,
                           const std::string& only_words);

}  // namespace rankfold
