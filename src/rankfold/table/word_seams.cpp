// Each passage gives its ends: the words that an n-gram from another passage can reach. The ends of a
// stretch of neighbouring passages are joined on one rank, which leaves seams and the ends of the stretch.
// The ends of a file's stretches are then joined in the same way.
#include "rankfold/table/word_seams.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "rankfold/base/units.h"

namespace rankfold {
namespace {

constexpr std::uint64_t kSplitsInStretch = 256;
constexpr std::size_t kFirstLook = 128;
constexpr std::string_view kLineEndBytes = "\r\n";

// Words are held with a space after each.
struct WordEnds {
  std::string head;  // The first n - 1 words of the first line, or as many as it has.
  // Likewise the last of the last line. None if `head` is all there is, so that n-grams pass through.
  std::optional<std::string> tail;
};

struct Stretch {
  // As a number: all of a file's stretches.
  static constexpr std::uint64_t kWholeFile = ~std::uint64_t{0};

  std::uint64_t file;
  std::uint64_t number;
  std::string_view path;
};

std::size_t number_of_words(std::string_view words) {
  return static_cast<std::size_t>(std::ranges::count(words, ' '));
}

std::string_view first_words(std::string_view words, std::size_t count) {
  std::size_t end = 0;
  for (; count > 0 && end < words.size(); --count) end = words.find(' ', end) + 1;
  return words.substr(0, end);
}

std::string_view last_words(std::string_view words, std::size_t count) {
  const std::size_t all = number_of_words(words);
  return words.substr(first_words(words, all - std::min(all, count)).size());
}

// Tokenizes little more of a passage than its ends.
class EndFinder {
 public:
  explicit EndFinder(const Ngrams& ngrams) : tokenizer_(ngrams.tokenizer()), reach_(ngrams.n() - 1) {}

  WordEnds ends_of(std::string_view passage, char separator) const {
    const bool ends_line = kLineEndBytes.find(separator) != std::string_view::npos;
    for (std::size_t size = kFirstLook;; size *= 2) {
      size = next_separator(passage, size);
      const std::size_t line_end = passage.substr(0, size).find_first_of(kLineEndBytes);
      const std::string words = words_in(passage.substr(0, std::min(size, line_end)));
      const bool stops_ngrams = line_end != std::string_view::npos || number_of_words(words) > reach_;
      if (!stops_ngrams && size < passage.size()) continue;
      WordEnds ends{std::string(first_words(words, reach_)), std::nullopt};
      if (stops_ngrams || ends_line) ends.tail = ends_line ? "" : tail_of(passage);
      return ends;
    }
  }

 private:
  std::string tail_of(std::string_view passage) const {
    for (std::size_t size = kFirstLook;; size *= 2) {
      std::string_view end = passage.substr(passage.size() - std::min(size, passage.size()));
      const std::size_t line_end = end.find_last_of(kLineEndBytes);
      const bool is_whole_line = line_end != std::string_view::npos || size >= passage.size();
      if (line_end != std::string_view::npos) end.remove_prefix(line_end + 1);
      if (!is_whole_line) {
        end.remove_prefix(next_separator(end, 0));
        if (end.empty()) continue;
        end.remove_prefix(tokenizer_.separator_length(end));
      }
      const std::string words = words_in(end);
      if (is_whole_line || number_of_words(words) >= reach_) return std::string(last_words(words, reach_));
    }
  }

  std::size_t next_separator(std::string_view text, std::size_t from) const {
    while (from < text.size() && tokenizer_.separator_length(text.substr(from)) == 0) ++from;
    return std::min(from, text.size());
  }

  std::string words_in(std::string_view text) const {
    std::string words;
    tokenizer_.for_each(text, [&](std::string_view word) { words.append(word).push_back(' '); });
    return words;
  }

  Tokenizer tokenizer_;
  std::size_t reach_;
};

struct EndsOfPassages : detail::Root<Passage> {
  EndFinder finder;

  template <class Emit>
  void operator()(const Passage& passage, Emit& emit) const {
    const Block& block = *passage.block;
    const std::string_view text = passage.text;
    const char separator =
        block.text[static_cast<std::size_t>(text.data() - block.text.data()) + text.size()];
    emit(Stretch{block.file, block.segment.index / kSplitsInStretch, passage.text.file},
         finder.ends_of(text, separator));
  }
};

struct EndJoiner {
  std::size_t reach;
  std::uint64_t longest;

  // Calls f(seam) for the cuts between the parts, and returns the ends of them all together.
  template <class F>
  WordEnds join(std::string_view path, const Values<WordEnds>& parts, F f) const {
    WordEnds all;
    std::string words;
    for (const WordEnds& part : parts) {
      words += part.head;
      if (words.size() > longest) refuse(path);
      const bool has_ngram = number_of_words(words) > reach;
      if (has_ngram) f(std::string_view(words).substr(0, words.size() - 1));
      if (!all.tail) all.head = first_words(words, reach);
      if (has_ngram || part.tail) all.tail.emplace();
      words = part.tail ? *part.tail : std::string(last_words(words, reach));
    }
    if (all.tail) all.tail = std::move(words);
    return all;
  }

  [[noreturn]] void refuse(std::string_view path) const {
    throw Error(
        fmt::format("{}: the words of neighbouring n-grams are longer than {} together. Raise "
                    "--memory, or lower --ngrams.",
                    path, format_bytes(longest)));
  }
};

}  // namespace

void feed_seams(Plan& plan, std::shared_ptr<Step> read, const Ngrams& ngrams, Step& step,
                std::function<void(std::string_view file, std::string_view seam)> sink) {
  using Ends = Values<WordEnds>;
  const EndJoiner joiner{ngrams.n() - 1, plan.context().memory.longest_record()};
  Pipeline<EndsOfPassages, Stretch, WordEnds>(plan, std::move(read), {{}, EndFinder(ngrams)}, "ends")
      .group_by_key()
      // A seam passes the second grouping as a head, under the stretch that it was found in.
      .then<Stretch, WordEnds>("join",
                               [joiner](const Stretch& stretch, const Ends& parts, auto& emit) {
                                 const WordEnds all =
                                     joiner.join(stretch.path, parts, [&](std::string_view seam) {
                                       emit(stretch, {std::string(seam), std::nullopt});
                                     });
                                 emit({stretch.file, Stretch::kWholeFile, stretch.path}, all);
                               })
      .group_by_key()
      .then<std::string_view, std::string_view>(
          "seams",
          [joiner](const Stretch& stretch, const Ends& parts, auto& emit) {
            if (stretch.number == Stretch::kWholeFile) {
              joiner.join(stretch.path, parts, [&](std::string_view seam) { emit(stretch.path, seam); });
            } else {
              for (const WordEnds& seam : parts) emit(stretch.path, seam.head);
            }
          })
      .feed(step, std::move(sink));
}

}  // namespace rankfold
