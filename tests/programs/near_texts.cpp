// Runs near_duplicates on lines of an id, a tab and a text.
#include <charconv>

#include "rankfold/api/minhash.h"
#include "rankfold/rankfold.h"

namespace {

struct NearTexts {
  rankfold::NearOptions options;

  void declare(rankfold::Arguments& add) {
    add.inputs();
    add.option("--near", options.similarity, "The least similarity");
    add.option("--ngrams", options.ngrams, "The words in an n-gram");
  }

  void run(rankfold::Job& job) const {
    const auto texts = job.read_lines(job.inputs()).map([](std::string_view line) {
      std::uint64_t id = 0;
      std::from_chars(line.data(), line.data() + line.size(), id);
      return std::pair(id, line.substr(line.find('\t') + 1));
    });
    near_duplicates(texts, options).write({"id", "least"});
  }
};

}  // namespace

int main(int argc, char** argv) { return rankfold::run<NearTexts>(argc, argv, "Find near duplicates"); }
