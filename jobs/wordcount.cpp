#include "rankfold/jobs/wordcount.h"

#include <algorithm>
#include <memory>

#include "rankfold/api/chains.h"
#include "rankfold/api/ngrams.h"
#include "rankfold/api/wiki.h"
#include "rankfold/api/word_groups.h"
#include "rankfold/cli/table_command.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

using Count = std::uint64_t;
using Word = std::string_view;

// Which words or n-grams the lists and --min-count leave in. A list may name an n-gram, or its words.
class WordFilter {
 public:
  WordFilter(Job& job, const Tokenizer& tokenizer, const WordcountOptions& options)
      : least_(options.min_count), has_several_words_(options.ngrams > 1) {
    if (!options.stop_words.empty())
      stop_ = std::make_shared<WordList>(job, options.stop_words, tokenizer, options.ngrams);
    if (!options.only_words.empty())
      only_ = std::make_shared<WordList>(job, options.only_words, tokenizer, options.ngrams);
  }

  bool operator()(Word word, Count count) const {
    return count >= least_ && !(stop_ && is_stopped(word)) && (!only_ || is_listed(word));
  }

 private:
  bool is_stopped(Word ngram) const {
    return stop_->contains(ngram) ||
           (has_several_words_ && any_word_of(ngram, [&](Word word) { return stop_->contains(word); }));
  }
  bool is_listed(Word ngram) const {
    return only_->contains(ngram) ||
           (has_several_words_ && !any_word_of(ngram, [&](Word word) { return !only_->contains(word); }));
  }
  static bool any_word_of(Word ngram, const auto& test) {
    for (std::size_t end = 0; (end = ngram.find(' ')) != Word::npos; ngram.remove_prefix(end + 1)) {
      if (test(ngram.substr(0, end))) return true;
    }
    return test(ngram);
  }

  Count least_;
  bool has_several_words_;
  std::shared_ptr<const WordList> stop_, only_;
};

// How a group stands in the key of each of its words: by its own text.
struct GroupTexts {
  using Key = Word;
  static constexpr const char* kLabel = "";

  static Word key_of(Word group) { return group; }
  static Word name_of(Word key) { return key; }
};

// Or a file by its place among the sorted names, which leaves most keys short enough for a table's slot.
class FileNumbers {
 public:
  using Key = std::uint64_t;
  static constexpr const char* kLabel = " of each file";

  explicit FileNumbers(std::vector<std::string> names)
      : names_(std::make_shared<const std::vector<std::string>>(std::move(names))) {}

  Key key_of(Word file) const {
    return static_cast<Key>(std::ranges::lower_bound(*names_, file) - names_->begin());
  }
  Word name_of(Key key) const { return names_->at(key); }

 private:
  std::shared_ptr<const std::vector<std::string>> names_;
};

// sum(Key(), emit_words) gives each Key that emit_words(group, text, words, emit) emits, with its count.
// `words` is a Tokenizer or Ngrams.
template <class Groups>
Table list_counts(Job& job, const Tokenizer& tokenizer, const WordcountOptions& options, const Groups& groups,
                  const auto& sum) {
  const WordFilter is_wanted(job, tokenizer, options);
  const Count most = options.top.value_or(kAll);
  if (!options.by_file && options.by.empty()) {
    const auto emit_words = [](Word /*group*/, Word text, auto& words, auto& emit) {
      words.for_each(text, [&](Word word) { emit(word, 1); });
    };
    return to_table(job, sum(Word(), emit_words).filter(is_wanted).top(most, value_descending),
                    {"word", "count"});
  }
  using Group = Groups::Key;
  const auto emit_words = [groups](Word group, Word text, auto& words, auto& emit) {
    emit_group_words(groups.key_of(group), text, words, emit);
  };
  const auto rows = rank_group_words<Group>(sum(WordOf<Group>(), emit_words), is_wanted, most)
                        .map([groups](Group group, Word word, Count count, double rate) {
                          return std::tuple(groups.name_of(group), word, count, rate);
                        });
  return to_table(job, rows,
                  {options.by_file ? "file" : column_name(options.by), "word", "count", "per_thousand"});
}

// `texts` are records of a group and a text.
template <class Groups>
Table count_words(Job& job, const auto& texts, const Groups& groups, auto words, const Tokenizer& tokenizer,
                  const WordcountOptions& options) {
  std::string label = options.tokens == Tokens::kWords ? kWordsLabel : "flat_map";
  if (options.by_file) label += Groups::kLabel;
  return list_counts(job, tokenizer, options, groups, [&]<class Key>(Key, const auto& emit_words) {
    return texts
        .template then<Key, Count>(label,
                                   [words, emit_words](Word group, Word text, auto& emit) mutable {
                                     emit_words(group, text, words, emit);
                                   })
        .reduce_by_key(std::plus{});
  });
}

bool is_plain_text(const Table& table) {
  const TableOptions& options = table.options();
  return table.inputs() != nullptr &&
         (options == TableOptions() || (options.format == TableFormat::kText && options.where.empty()));
}

void warn_of_json(Job& job, const Inputs& inputs) {
  if (!job.context().world.is_root() || inputs.files().empty()) return;
  if (const std::string start = inputs.head(0, 2); start != "{\"" && start != "[{") return;
  job.warn(inputs.files().front().name() +
           " is JSON, and its keys are counted as words. Name the key of the text with --column, or pass "
           "--format text.");
}

Table count_column(const Table& table, const std::string& column, const Tokenizer& tokenizer,
                   const WordcountOptions& options) {
  std::vector columns = {column_name(column)};
  if (!options.by.empty()) columns.push_back(column_name(options.by));
  const auto texts = table.select_as(columns, {{CellForm::Kind::kProse}})
                         .map([is_by_file = options.by.empty()](const Row& row) {
                           return std::pair(is_by_file ? row.file() : row[1], row[0]);
                         });
  if (options.ngrams == 1)
    return count_words(table.job(), texts, GroupTexts(), tokenizer, tokenizer, options);
  return count_words(table.job(), texts, GroupTexts(), Ngrams(options.ngrams, tokenizer), tokenizer, options);
}

}  // namespace

void WordcountOptions::declare(Arguments& add) {
  add.choice("--tokens", tokens,
             {{"words", Tokens::kWords}, {"whitespace", Tokens::kWhitespace}, {"space", Tokens::kSpace}},
             "What a word is: letters and digits, anything between white space, or anything between single "
             "spaces");
  add.flag("--keep-case", keep_case, "Do not lower-case words");
  add.option("--ngrams", ngrams, "Count each N words that follow one another within a line or cell")
      .between(1, Ngrams::kMostWords);
  add.option("--top", top, "Only the N most frequent words");
  add.option("--min-count", min_count, "Only words that occur at least N times");
  add.option("--stop-words", stop_words, "Leave out the words in this file, one a line").shown_as("FILE");
  add.option("--only-words", only_words, "Count only the words in this file, one a line").shown_as("FILE");
  add.flag("--by-file", by_file, "Count each file by itself");
  add.option("--column", column, "Count the words of this column of a table (of a wiki's dump: text)")
      .shown_as("COLUMN");
  add.option("--by", by, "Count for each value of this column").shown_as("COLUMN").excludes("--by-file");
}

Table wordcount(const Table& table, const WordcountOptions& options) {
  Job& job = table.job();
  const Tokenizer tokenizer(options.tokens, options.keep_case);
  // This also checks that the files' names can be written.
  const FileNumbers files(options.by_file && table.inputs() != nullptr ? job.list_files(*table.inputs())
                                                                       : std::vector<std::string>());
  if (is_wiki(table))
    return count_column(wiki_articles(table), options.column.empty() ? "text" : options.column, tokenizer,
                        options);
  if (!options.column.empty())
    return spelled_like(table, count_column(table, options.column, tokenizer, options));
  if (!options.by.empty()) throw UsageError("--by requires --column. Name the column of text.");
  if (!is_plain_text(table))
    throw UsageError("wordcount reads its input as a table only with --column. Name the column of text.");
  if (!table.options().format) warn_of_json(job, *job.context().listings.list(*table.inputs()));
  if (options.ngrams != 1) {
    return list_counts(job, tokenizer, options, files, [&]<class Key>(Key, const auto& emit_words) {
      return count_ngrams<Key>(job, *table.inputs(), Ngrams(options.ngrams, tokenizer), emit_words);
    });
  }
  const auto texts = job.read_text(*table.inputs(), tokenizer).map([](Text text) {
    return std::pair(text.file, Word(text));
  });
  return count_words(job, texts, files, tokenizer, tokenizer, options);
}

const Registered<OnTable<WordcountOptions, wordcount>> kWordcount("wordcount",
                                                                  "Count words, most frequent first",
                                                                  "books/ --top 20");

}  // namespace rankfold
