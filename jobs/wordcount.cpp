#include "rankfold/jobs/wordcount.h"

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

// `words` is a Tokenizer or Ngrams.
constexpr auto kEmitWords = [](Word /*group*/, Word text, auto& words, auto& emit) {
  words.for_each(text, [&](Word word) { emit(word, 1); });
};
constexpr auto kEmitGroupWords = [](Word group, Word text, auto& words, auto& emit) {
  emit_group_words(group, text, words, emit);
};

// sum(Key(), emit_words) gives each Key that emit_words(group, text, words, emit) emits, with its count.
Table list_counts(Job& job, const Tokenizer& tokenizer, const WordcountOptions& options, const auto& sum) {
  const WordFilter is_wanted(job, tokenizer, options);
  const Count most = options.top.value_or(kAll);
  if (options.by_file || !options.by.empty()) {
    return to_table(job, rank_group_words(sum(GroupWord(), kEmitGroupWords), is_wanted, most),
                    {options.by_file ? "file" : column_name(options.by), "word", "count", "per_thousand"});
  }
  return to_table(job, sum(Word(), kEmitWords).filter(is_wanted).top(most, value_descending),
                  {"word", "count"});
}

// `texts` are records of a group and a text.
Table count_words(Job& job, const auto& texts, auto words, const Tokenizer& tokenizer,
                  const WordcountOptions& options) {
  const std::string label = options.tokens == Tokens::kWords ? kWordsLabel : "flat_map";
  return list_counts(job, tokenizer, options, [&]<class Key>(Key, auto emit_words) {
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
  if (options.ngrams == 1) return count_words(table.job(), texts, tokenizer, tokenizer, options);
  return count_words(table.job(), texts, Ngrams(options.ngrams, tokenizer), tokenizer, options);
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
  // Checks that the files' names can be written.
  if (options.by_file && table.inputs() != nullptr) job.list_files(*table.inputs());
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
    return list_counts(job, tokenizer, options, [&]<class Key>(Key, auto emit_words) {
      return count_ngrams<Key>(job, *table.inputs(), Ngrams(options.ngrams, tokenizer), emit_words);
    });
  }
  const auto texts = job.read_text(*table.inputs(), tokenizer).map([](Text text) {
    return std::pair(text.file, Word(text));
  });
  return count_words(job, texts, tokenizer, tokenizer, options);
}

const Registered<OnTable<WordcountOptions, wordcount>> kWordcount("wordcount",
                                                                  "Count words, most frequent first",
                                                                  "books/ --top 20");

}  // namespace rankfold
