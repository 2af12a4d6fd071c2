#include "rankfold/table/word_list.h"

#include "rankfold/table/reading/list_file.h"
#include "rankfold/table/table.h"

namespace rankfold {

Dataset<std::string_view> read_list(Job& job, const std::string& path,
                                    const std::vector<std::string>& headings) {
  if (const std::optional<ListTable> table = list_as_table(*job.context().list_inputs({path}), headings))
    return read_table(job, {path}, table->columns, table->options).map([](const Row& row) { return row[0]; });
  return job.read_lines({path}).map([](std::string_view line) { return line; });
}

WordList::WordList(Job& job, const std::string& path, const Tokenizer& tokenizer) {
  if (path.empty()) return;
  for (const std::string_view word : read_list(job, path, {"word"}).collect())
    words_.insert(tokenizer.normalize(word));
}

}  // namespace rankfold
