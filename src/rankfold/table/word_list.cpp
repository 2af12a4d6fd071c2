#include "rankfold/table/word_list.h"

#include <fmt/core.h>

#include "rankfold/table/reading/list_file.h"
#include "rankfold/table/table.h"
#include "rankfold/text/ascii.h"
#include "rankfold/text/dictionary_words.h"

namespace rankfold {

Dataset<std::string_view> read_list(Job& job, const std::string& path,
                                    const std::vector<std::string>& headings) {
  if (const std::optional<ListTable> table = list_as_table(*job.context().listings.list({path}), headings))
    return read_table(job, {path}, table->columns, table->options).map([](const Row& row) { return row[0]; });
  return job.read_lines({path}).map([](std::string_view line) { return line; });
}

WordList::WordList(Job& job, const std::string& path, const Tokenizer& tokenizer, std::size_t ngrams)
    : claim_(job.context().memory) {
  if (path.empty()) return;
  using Word = std::string_view;
  const Dataset<Word> entries = read_list(job, path, {"word"});
  // The word or n-gram that an entry stands for, if the tokenizer could give it.
  const auto match_of = [&](Word entry) -> std::optional<std::string> {
    std::string word = tokenizer.normalize(entry);
    bool is_token = word.empty();
    std::size_t count = 0;
    std::string joined;
    tokenizer.for_each(word, [&](Word token) {
      is_token = is_token || token == word;
      if (count++ < ngrams && ngrams > 1) joined.append(count > 1 ? " " : "").append(token);
    });
    if (is_token) return word;
    return count == ngrams && ngrams > 1 ? std::optional(joined) : std::nullopt;
  };
  std::uint64_t useless = 0;
  const Dataset<Word> words = entries.flat_map<Word>([&](Word entry, auto& emit) {
    if (const std::optional<std::string> match = match_of(entry)) return emit(*match);
    ++useless;
    // Beside other words, a dictionary may leave whole what it cuts when it stands alone.
    if (unicode::has_unspaced(entry)) emit(tokenizer.normalize(entry));
  });
  words_ = WordSet(job, words, path + ": the list");
  claim_.resize(words_.bytes());
  useless = job.context().world.sum(useless);
  if (useless == 0) return;
  const std::string example = excerpt(entries.filter([&](Word entry) { return !match_of(entry); })
                                          .top(1, [](Word) { return 0; })
                                          .collect()[0]);
  job.warn(fmt::format("{}: the entry {}{} can match no word. Put one word on each line, or see --tokens.",
                       path, example, useless > 1 ? fmt::format(" and {} more", useless - 1) : ""));
}

}  // namespace rankfold
