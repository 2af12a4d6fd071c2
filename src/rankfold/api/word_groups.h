// Word counts for each of several groups of texts, such as files.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "rankfold/dataset/job.h"
#include "rankfold/table/word_label.h"

namespace rankfold {

// A group and one of its words. The group's total is counted as one more word, which has no text and sorts
// before the others.
template <class Group>
using WordOf = std::pair<Group, std::optional<std::string_view>>;
using GroupWord = WordOf<std::string_view>;

// Calls emit(WordOf<Group>, count) for the words of `text` and for their total. `words` is a Tokenizer or
// Ngrams.
template <class Group>
void emit_group_words(Group group, std::string_view text, auto& words, auto& emit) {
  std::uint64_t total = 0;
  words.for_each(text, [&](std::string_view word) {
    emit({group, word}, 1);
    ++total;
  });
  emit({group, std::nullopt}, total);
}

// Takes each WordOf<Group> once, with its count. Gives a group, a word, its count and its rate per thousand
// words, for each group's `most` most frequent words among those for which is_wanted(word, count).
template <class Group = std::string_view, class Counts, class Test>
auto rank_group_words(const Counts& counts, Test is_wanted, std::uint64_t most) {
  using Count = std::uint64_t;
  using Word = std::string_view;
  using Key = WordOf<Group>;
  using Entry = std::pair<Descending<Count>, std::optional<Word>>;
  return counts
      .filter([is_wanted = std::move(is_wanted)](const Key& key, Count count) {
        return !key.second || is_wanted(*key.second, count);
      })
      .map([](const Key& key, Count count) {
        return std::pair(key.first, Entry(Descending(count), key.second));
      })
      .group_by_key()
      .template flat_map<Group, Word, Count, double>(
          [most](Group group, const Values<Entry>& entries, auto& emit) {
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

// Likewise from records of a group and a text.
template <class Texts, class Test>
auto count_words_by_group(const Texts& texts, const Tokenizer& tokenizer, Test is_wanted,
                          std::uint64_t most) {
  const auto words = texts.template flat_map<GroupWord, std::uint64_t>(
      [tokenizer](std::string_view group, std::string_view text, auto& emit) {
        emit_group_words(group, text, tokenizer, emit);
      });
  return rank_group_words(words.reduce_by_key(std::plus{}), std::move(is_wanted), most);
}

}  // namespace rankfold
