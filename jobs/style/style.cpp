#include "rankfold/jobs/style.h"

#include <memory>

#include "rankfold/api/word_profiles.h"
#include "rankfold/cli/table_command.h"

namespace rankfold {

void StyleOptions::declare(Arguments& add) {
  add.option("--most-frequent", most_frequent, "Compare the N most frequent words").between(1, 1e6);
  add.option("--only-words", only_words, "Compare the words in this file instead, one a line")
      .shown_as("FILE")
      .excludes("--most-frequent");
  add.flag("--pairs", pairs, "List every pair of files, the closest first");
}

Table style(Job& job, const std::vector<std::string>& inputs, const StyleOptions& options) {
  using Number = std::uint64_t;
  using Word = std::string_view;
  const std::vector<std::string> files = job.list_files(inputs);
  const Number size = files.size();
  if (size < 2) throw Error("style compares files, and there is only one. Name two or more.");
  const auto profiles = std::make_shared<WordProfiles>(
      profile_files(job, inputs, files, options.most_frequent, options.only_words));
  job.note("compared " + std::to_string(size) + " files over " + std::to_string(profiles->varying_words()) +
           " words");

  const auto deltas = job.range(size * size)
                          .flat_map<Number, std::pair<double, Number>>(
                              [size, profiles, all_pairs = options.pairs](Number pair, auto& emit) {
                                const Number file = pair / size;
                                const Number other = pair % size;
                                if (all_pairs ? file < other : file != other)
                                  emit(file, {profiles->delta(file, other), other});
                              });
  const auto named = [files](Number file, const auto& match) {
    return std::tuple<Word, Word, double>(files[file], files[match.second], match.first);
  };
  if (options.pairs) {
    return to_table(job, deltas.sort_by([](Number, const auto& match) { return match.first; }).map(named),
                    {"file", "other", "delta"});
  }
  const auto nearest = deltas.reduce_by_key([](const auto& a, const auto& b) { return std::min(a, b); });
  return to_table(job, nearest.sort_by(by_key).map(named), {"file", "nearest", "delta"});
}

const Registered<OnFiles<StyleOptions, style>> kStyle("style",
                                                      "Find each file's nearest in style, by Burrows' Delta",
                                                      "books/ --most-frequent 200");

}  // namespace rankfold
