#include "rankfold/api/word_profiles.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>

#include "rankfold/base/units.h"
#include "rankfold/table/word_label.h"
#include "rankfold/table/word_list.h"

namespace rankfold {
namespace {

std::string describe_profiles(std::size_t texts, std::size_t words) {
  return fmt::format("the table of {} by {}", format_count(texts, "file"), format_count(words, "word"));
}

}  // namespace

WordProfiles::WordProfiles(Job& job, const Shares& shares, std::size_t texts, std::size_t words)
    : texts_(texts), words_(words), scores_(job.context().memory) {
  const std::size_t bytes = texts * words * sizeof(double);
  job.context().memory.require(bytes, describe_profiles(texts, words));
  scores_.resize(bytes);
  const std::span<std::uint64_t> cells = scores_.as<std::uint64_t>();
  shares.for_each([&](std::uint64_t text, std::uint64_t word,
                      double share) { cells[(text * words) + word] = std::bit_cast<std::uint64_t>(share); },
                  "z-scores");
  if (job.is_planning()) return;
  // Each cell is set on one rank at most.
  job.context().world.all_reduce(cells, World::Op::kOr);
  for (std::size_t word = 0; word < words; ++word) standardise(word);
  if (varying_ == 0) {
    throw Error(
        "none of the words is used more in one file than in another. Use other words or other files.");
  }
}

void WordProfiles::standardise(std::size_t word) {
  const auto score = [&](std::size_t text) -> double& {
    return scores_.as<double>()[(text * words_) + word];
  };
  // Measured from the first text's share, equal shares have a deviation of exactly 0.
  const double origin = score(0);
  double sum = 0;
  for (std::size_t text = 0; text < texts_; ++text) sum += score(text) -= origin;
  double squares = 0;
  for (std::size_t text = 0; text < texts_; ++text) {
    score(text) -= sum / static_cast<double>(texts_);
    squares += score(text) * score(text);
  }
  if (squares == 0) return;
  ++varying_;
  const double deviation = std::sqrt(squares / static_cast<double>(texts_ - 1));
  for (std::size_t text = 0; text < texts_; ++text) score(text) /= deviation;
}

double WordProfiles::delta(std::size_t text, std::size_t other) const {
  const double* const a = scores_.as<double>().data() + (text * words_);
  const double* const b = scores_.as<double>().data() + (other * words_);
  // Four sums that do not wait for one another.
  std::array<double, 4> sums{};
  std::size_t word = 0;
  for (; word + sums.size() <= words_; word += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane)
      sums[lane] += std::abs(a[word + lane] - b[word + lane]);
  }
  for (; word < words_; ++word) sums[0] += std::abs(a[word] - b[word]);
  return (sums[0] + sums[1] + sums[2] + sums[3]) / static_cast<double>(varying_);
}

WordProfiles profile_files(Job& job, const std::vector<std::string>& inputs,
                           const std::vector<std::string>& files, std::uint64_t most_frequent,
                           const std::string& only_words) {
  using Count = std::uint64_t;
  using Number = std::uint64_t;
  using Word = std::string_view;
  using Use = std::pair<Number, Word>;  // A word in a file.
  const Tokenizer tokenizer;
  auto only = std::make_unique<WordList>(job, only_words, tokenizer);
  const auto uses =
      job.read_text(inputs, tokenizer)
          .then<Use, Count>(kWordsLabel,
                            [&](Text passage, auto& emit) {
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

  const Dataset<Word> chosen =
      uses.map([](const Use& use, Count count) { return std::pair(use.second, count); })
          .filter([&](Word word, Count) { return only_words.empty() || only->contains(word); })
          .reduce_by_key(std::plus{})
          .top(only_words.empty() ? most_frequent : kAll, value_descending)
          .map([](Word word, Count) { return word; });
  only.reset();
  const Count word_count = chosen.count();
  const WordSet words(job, chosen, describe_profiles(files.size(), word_count),
                      word_count * (sizeof(std::uint32_t) + (files.size() * sizeof(double))));
  // A word's number is that of its place.
  const Buffer numbered(job.context().memory, word_count * sizeof(std::uint32_t));
  const std::span<std::uint32_t> places = numbered.as<std::uint32_t>();
  words.for_each([next = places.begin()](Word, std::uint32_t place) mutable { *next++ = place; });

  const auto shares = uses.flat_map<Number, Number, double>([&](const Use& use, Count count, auto& emit) {
    if (const std::optional<std::uint32_t> place = words.place_of(use.second))
      emit(use.first, static_cast<Number>(std::ranges::lower_bound(places, *place) - places.begin()),
           static_cast<double>(count) / static_cast<double>(lengths[use.first]));
  });
  return {job, shares, files.size(), word_count};
}

}  // namespace rankfold
