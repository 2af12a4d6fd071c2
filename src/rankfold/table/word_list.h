// Lists from files, such as one of stop words.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "rankfold/dataset/job.h"

namespace rankfold {

// The lines of a file; or, if its name ends as a table's does, the column under the first of `headings`.
Dataset<std::string_view> read_list(Job& job, const std::string& path,
                                    const std::vector<std::string>& headings);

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
