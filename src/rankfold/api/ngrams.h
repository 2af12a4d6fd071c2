// N-grams: each n words that follow one another, joined by a space. `Ngrams` finds those of a line or a cell,
// and the functions here count those of text files, whose lines may be of any length.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/dataset/job.h"
#include "rankfold/table/word_seams.h"
#include "rankfold/text/ngrams.h"

namespace rankfold {

// Gives each key once, with the sum of its counts. count(file, text, Ngrams&, emit) is called for pieces of
// the files, and calls emit(key, count) for what the Ngrams finds in the text. It so meets each n-gram once.
template <class Key, class F>
auto count_ngrams(Job& job, const std::vector<std::string>& names, const Ngrams& ngrams, F count) {
  using Count = std::uint64_t;
  using Word = std::string_view;
  auto counts = job.read_text(names, ngrams.tokenizer())
                    .template then<Key, Count>(
                        std::to_string(ngrams.n()) + "-grams",
                        [count, in_lines = Ngrams(ngrams.n(), ngrams.tokenizer(), Ngrams::Within::kLine)](
                            Text text, auto& emit) mutable { count(text.file, Word(text), in_lines, emit); })
                    .reduce_by_key(std::plus{});
  auto& sums = dynamic_cast<AggregateStep&>(counts.step());
  feed_seams(job.plan(), sums.inputs().front().from, ngrams, sums,
             [count = std::move(count), &sums,
              in_seams = Ngrams(ngrams.n(), Tokenizer(Tokens::kSpace, /*keep_case=*/true))](
                 Word file, Word seam) mutable {
               AggregateStep::Adder add(sums);
               Emitter<AggregateStep::Adder, Key, Count> emit(add);
               count(file, seam, in_seams, emit);
             });
  return counts;
}

// Each different n-gram within the lines of the files, and how often it occurs.
inline auto count_ngrams(Job& job, const std::vector<std::string>& names, const Ngrams& ngrams) {
  using Word = std::string_view;
  return count_ngrams<Word>(job, names, ngrams, [](Word /*file*/, Word text, Ngrams& finder, auto& emit) {
    finder.for_each(text, [&](Word ngram) { emit(ngram, 1); });
  });
}

}  // namespace rankfold
