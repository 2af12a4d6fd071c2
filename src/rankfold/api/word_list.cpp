#include "rankfold/api/word_list.h"

namespace rankfold {

WordList::WordList(Job& job, const std::string& path, const Tokenizer& tokenizer) {
  if (path.empty()) return;
  for (const Text& line : job.read_lines({path}).collect()) words_.insert(tokenizer.normalize(line));
}

}  // namespace rankfold
