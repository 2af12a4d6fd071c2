// Finds each file's nearest neighbour in style: Burrows' Delta over the most frequent words.
#include "rankfold/api/word_profiles.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

using Count = std::uint64_t;
using Number = std::uint64_t;
using Word = std::string_view;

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
    const WordProfiles profiles = profile_files(job, files, most_frequent, only_words);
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
};

const Registered<Style> kStyle("style", "Find each file's nearest in style, by Burrows' Delta",
                               "books/ --most-frequent 200");

}  // namespace
}  // namespace rankfold
