// Word counts for each of several groups of texts, such as files.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "rankfold/dataset/job.h"

namespace rankfold {

// Takes records of a group and a text. Gives a group, a word, its count and its rate per thousand words, for
// each group's `most` most frequent words among those for which is_wanted(word, count).
template <class Texts, class Test>
auto count_words_by_group(const Texts& texts, const Tokenizer& tokenizer, Test is_wanted,
                          std::uint64_t most) {
  using Count = std::uint64_t;
  using Word = std::string_view;
  // A group's total is counted as one more word, which has no text and sorts before the others.
  using Key = std::pair<Word, std::optional<Word>>;
  using Entry = std::pair<Descending<Count>, std::optional<Word>>;
  return texts
      .template flat_map<Key, Count>([tokenizer](Word group, Word text, auto& emit) {
        Count total = 0;
        tokenizer.for_each(text, [&](Word word) {
          emit({group, word}, 1);
          ++total;
        });
        emit({group, std::nullopt}, total);
      })
      .reduce_by_key(std::plus{})
      .filter([is_wanted = std::move(is_wanted)](const Key& key, Count count) {
        return !key.second || is_wanted(*key.second, count);
      })
      .map([](const Key& key, Count count) {
        return std::pair(key.first, Entry(Descending(count), key.second));
      })
      .group_by_key()
      .template flat_map<Word, Word, Count, double>(
          [most](Word group, const Values<Entry>& entries, auto& emit) {
            double total = 0;
            for (Count left = most; const auto& [count, word] : entries) {
              if (!word) {
                total = static_cast<double>(count.value());
              } else if (left-- > 0) {
                emit(group, *word, count.value(), 1000 * static_cast<double>(count.value()) / total);
              } else {
                break;
              }
            }
          });
}

}  // namespace rankfold
