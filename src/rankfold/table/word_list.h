// Lists from files, such as one of stop words.
#pragma once

#include <string>
#include <string_view>

#include "rankfold/dataset/job.h"
#include "rankfold/table/word_set.h"

namespace rankfold {

// The lines of a file; or, if its name ends as a table's does, the column under the first of `headings`.
Dataset<std::string_view> read_list(Job& job, const std::string& path,
                                    const std::vector<std::string>& headings);

class WordList {
 public:
  // Collective. One word a line, cased and normalised as `tokenizer` does it; a blank line is the empty word.
  // Without a path the list is empty. It must fit the budget beside what else is held whole.
  // A line of exactly `ngrams` words stands for that n-gram.
  WordList(Job& job, const std::string& path, const Tokenizer& tokenizer, std::size_t ngrams = 1);

  bool contains(std::string_view word) const { return words_.contains(word); }

 private:
  WordSet words_;
  WholeClaim claim_;
};

}  // namespace rankfold
