// Finds each file's nearest neighbour in style: Burrows' Delta over the most frequent words.
#include <unordered_map>

#include "rankfold/api/word_profiles.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

using Count = std::uint64_t;
using Number = std::uint64_t;
using Word = std::string_view;
using Use = std::pair<Number, Word>;  // A word in a file.

struct Style {
  Count most_frequent = 100;
  std::string only_words;
  bool pairs = false;

  void declare(Arguments& add) {
    add.inputs();
    add.option("--most-frequent", most_frequent, "Compare the N most frequent words").between(1, 1e6);
    add.option("--only-words", only_words, "Compare the words in this file instead, one a line")
        .shown_as("FILE")
        .excludes("--most-frequent");
    add.flag("--pairs", pairs, "List every pair of files, the closest first");
  }

  void run(Job& job) const {
    const std::vector<std::string> files = job.list_files(job.inputs());
    const Number size = files.size();
    if (size < 2) throw Error("style compares files, and there is only one. Name two or more.");
    const WordProfiles profiles = read_profiles(job, files);
    job.note("compared " + std::to_string(size) + " files over " + std::to_string(profiles.varying_words()) +
             " words");

    const auto deltas =
        job.range(size * size).flat_map<Number, std::pair<double, Number>>([&](Number pair, auto& emit) {
          const Number file = pair / size;
          const Number other = pair % size;
          if (pairs ? file < other : file != other) emit(file, {profiles.delta(file, other), other});
        });
    const auto named = [&](Number file, const auto& match) {
      return std::tuple<Word, Word, double>(files[file], files[match.second], match.first);
    };
    if (pairs) {
      deltas.sort_by([](Number, const auto& match) { return match.first; })
          .map(named)
          .write({"file", "other", "delta"});
    } else {
      deltas.reduce_by_key([](const auto& a, const auto& b) { return std::min(a, b); })
          .sort_by(by_key)
          .map(named)
          .write({"file", "nearest", "delta"});
    }
  }

  WordProfiles read_profiles(Job& job, const std::vector<std::string>& files) const {
    const Tokenizer tokenizer;
    const WordList only(job, only_words, tokenizer);
    const auto uses = job.read_text(job.inputs(), tokenizer)
                          .flat_map<Use, Count>([&](Text passage, auto& emit) {
                            const auto file = static_cast<Number>(
                                std::ranges::lower_bound(files, passage.file) - files.begin());
                            tokenizer.for_each(passage, [&](Word word) { emit({file, word}, 1); });
                          })
                          .reduce_by_key(std::plus{})
                          .cache();

    std::vector<Count> lengths(files.size());
    const auto by_file = uses.map([](const Use& use, Count count) { return std::pair(use.first, count); });
    for (const auto& [file, length] : by_file.reduce_by_key(std::plus{}).collect()) lengths[file] = length;
    for (Number file = 0; file < files.size() && !job.is_planning(); ++file) {
      if (lengths[file] == 0)
        throw Error(files[file] + ": the file has no words, and so no style. Leave it out.");
    }

    const auto chosen =
        uses.map([](const Use& use, Count count) { return std::pair(use.second, count); })
            .filter([&](Word word, Count) { return only_words.empty() || only.contains(word); })
            .reduce_by_key(std::plus{})
            .top(only_words.empty() ? most_frequent : kAll, value_descending)
            .collect();
    std::unordered_map<Word, Number> numbers;
    for (const auto& [word, count] : chosen) numbers.emplace(word, numbers.size());

    const auto shares = uses.flat_map<Number, Number, double>([&](const Use& use, Count count, auto& emit) {
      if (const auto word = numbers.find(use.second); word != numbers.end())
        emit(use.first, word->second, static_cast<double>(count) / static_cast<double>(lengths[use.first]));
    });
    return {job, shares, files.size(), numbers.size()};
  }
};

const Registered<Style> kStyle("style", "Find each file's nearest in style, by Burrows' Delta",
                               "books/ --most-frequent 200");

}  // namespace
}  // namespace rankfold
