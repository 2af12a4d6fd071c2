// Counts each word of the input, most frequent first.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "rankfold/api/table.h"

namespace rankfold {

class Arguments;

struct WordcountOptions {
  Tokens tokens = Tokens::kWords;
  bool keep_case = false;
  std::optional<std::uint64_t> top{};
  std::uint64_t min_count = 0;
  std::string stop_words{};
  std::string only_words{};
  bool by_file = false;
  std::string column{};
  std::string by{};
  std::uint64_t ngrams = 1;

  void declare(Arguments& add);
};

// A wiki's dump stands for its articles, and its column is `text` by default. Any other table without a
// column must be files, and their text is read as it is.
Table wordcount(const Table& table, const WordcountOptions& options);

}  // namespace rankfold
