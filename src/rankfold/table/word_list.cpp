#include "rankfold/table/word_list.h"

#include <fmt/core.h>

#include "rankfold/table/reading/list_file.h"
#include "rankfold/table/table.h"
#include "rankfold/text/ascii.h"

namespace rankfold {

Dataset<std::string_view> read_list(Job& job, const std::string& path,
                                    const std::vector<std::string>& headings) {
  if (const std::optional<ListTable> table = list_as_table(*job.context().list_inputs({path}), headings))
    return read_table(job, {path}, table->columns, table->options).map([](const Row& row) { return row[0]; });
  return job.read_lines({path}).map([](std::string_view line) { return line; });
}

WordList::WordList(Job& job, const std::string& path, const Tokenizer& tokenizer) {
  if (path.empty()) return;
  std::string example;
  std::uint64_t useless = 0;
  for (const std::string_view entry : read_list(job, path, {"word"}).collect()) {
    const std::string& word = *words_.insert(tokenizer.normalize(entry)).first;
    bool can_match = word.empty();
    tokenizer.for_each(word, [&](std::string_view token) { can_match = can_match || token == word; });
    if (!can_match && useless++ == 0) example = excerpt(entry);
  }
  if (useless == 0) return;
  job.warn(fmt::format("{}: the entry {}{} can match no word. Put one word on each line, or see --tokens.",
                       path, example, useless > 1 ? fmt::format(" and {} more", useless - 1) : ""));
}

}  // namespace rankfold
