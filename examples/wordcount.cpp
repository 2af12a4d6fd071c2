// Counts words, most frequent first.
#include <rankfold/rankfold.h>

using Word = std::string_view;
using Count = std::uint64_t;

void count_words(rankfold::Job& job) {
  const rankfold::Tokenizer tokenizer;
  job.read_text(job.inputs())
      .flat_map<Word, Count>([&](std::string_view text, auto& emit) {
        tokenizer.for_each(text, [&](Word word) { emit(word, 1); });
      })
      .reduce_by_key(std::plus{})
      .sort_by(rankfold::value_descending)
      .write({"word", "count"});
}

int main(int argc, char** argv) { return rankfold::run(argc, argv, count_words); }
