// A set of words from a file, such as a list of stop words.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "rankfold/api/job.h"

namespace rankfold {

class WordList {
 public:
  // Collective. One word a line, cased and normalised as `tokenizer` does it; a blank line is the empty word.
  // Without a path the list is empty.
  WordList(Job& job, const std::string& path, const Tokenizer& tokenizer);

  bool contains(std::string_view word) const { return !words_.empty() && words_.contains(word); }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(*-identifier-naming)
  };

  std::unordered_set<std::string, Hash, std::equal_to<>> words_;
};

}  // namespace rankfold
