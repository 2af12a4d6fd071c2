// Counts each word of the input, most frequent first.
#include "rankfold/api/table.h"
#include "rankfold/api/word_groups.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

using Count = std::uint64_t;
using Word = std::string_view;

struct Wordcount {
  Tokens tokens = Tokens::kWords;
  bool keep_case = false;
  bool by_file = false;
  std::optional<Count> top;
  Count min_count = 0;
  std::string stop_words;
  std::string only_words;
  std::string column;
  std::string by;
  TableOptions options;

  void declare(Arguments& add) {
    add.inputs();
    add.choice("--tokens", tokens,
               {{"words", Tokens::kWords}, {"whitespace", Tokens::kWhitespace}, {"space", Tokens::kSpace}},
               "What a word is: letters and digits, anything between white space, or anything between single "
               "spaces");
    add.flag("--keep-case", keep_case, "Do not lower-case words");
    add.option("--top", top, "Only the N most frequent words");
    add.option("--min-count", min_count, "Only words that occur at least N times");
    add.option("--stop-words", stop_words, "Leave out the words in this file, one a line").shown_as("FILE");
    add.option("--only-words", only_words, "Count only the words in this file, one a line").shown_as("FILE");
    add.flag("--by-file", by_file, "Count each file by itself");
    add.option("--column", column, "Count the words of this column of a table").shown_as("COLUMN");
    add.option("--by", by, "Count for each value of this column")
        .shown_as("COLUMN")
        .needs("--column")
        .excludes("--by-file");
    add.where("--where", options.where).needs("--column");
    add.table(options);
  }

  void run(Job& job) const {
    const Tokenizer tokenizer(tokens, keep_case);
    if (by_file) job.list_files(job.inputs());  // Checks that their names can be written.
    if (column.empty()) {
      if (options != TableOptions() && options.format != TableFormat::kText)
        throw UsageError("wordcount reads its input as a table only with --column. Name the column of text.");
      return count(job, tokenizer, job.read_text(job.inputs(), tokenizer).map([](Text text) {
        return std::pair(text.file, Word(text));
      }));
    }
    std::vector columns = {column_name(column)};
    if (!by.empty()) columns.push_back(column_name(by));
    count(job, tokenizer, read_table(job, job.inputs(), columns, options).map([&](const Row& row) {
      return std::pair(by.empty() ? row.file() : row[1], row[0]);
    }));
  }

  // `texts` are records of a group and a text.
  void count(Job& job, const Tokenizer& tokenizer, const auto& texts) const {
    const WordList stop(job, stop_words, tokenizer);
    const WordList only(job, only_words, tokenizer);
    const auto is_wanted = [&](Word word, Count count) {
      return count >= min_count && !stop.contains(word) && (only_words.empty() || only.contains(word));
    };
    if (by_file || !by.empty()) {
      return count_words_by_group(texts, tokenizer, is_wanted, top.value_or(kAll))
          .write({by_file ? "file" : column_name(by), "word", "count", "per_thousand"});
    }
    texts
        .template flat_map<Word, Count>([&](Word /*group*/, Word text, auto& emit) {
          tokenizer.for_each(text, [&](Word word) { emit(word, 1); });
        })
        .reduce_by_key(std::plus{})
        .filter(is_wanted)
        .top(top.value_or(kAll), value_descending)
        .write({"word", "count"});
  }
};

const Registered<Wordcount> kWordcount("wordcount", "Count words, most frequent first", "books/ --top 20");

}  // namespace
}  // namespace rankfold
