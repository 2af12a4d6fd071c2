// Writes synthetic text and keys. Each row is made from its number, so every rank makes its own.
#include "rankfold/jobs/generate/synthetic.h"
#include "rankfold/rankfold.h"

namespace rankfold {
namespace {

using Number = std::uint64_t;
using Line = std::string_view;

struct GenerateText : SyntheticRows {
  Number words = 3'000'000;
  synthetic::Script script = synthetic::Script::kLatin;

  void declare(Arguments& add) {
    using enum synthetic::Script;
    SyntheticRows::declare(add);
    add.option("--words", words, "The size of the vocabulary").between(1, kMost);
    add.choice("--script", script, {{"latin", kLatin}, {"greek", kGreek}, {"russian", kRussian}},
               "The alphabet");
  }

  void run(Job& job) const {
    std::string line;
    job.range(rows)
        .map([&](Number row) -> Line {
          synthetic::make_text_line(seed, row, words, script, line);
          return line;
        })
        .write({});
  }
};

struct GenerateKeys : SyntheticRows {
  void run(Job& job) const {
    std::string key;
    job.range(rows)
        .map([&](Number row) -> Line {
          synthetic::make_key(seed, row, key);
          return key;
        })
        .write({});
  }
};

const Registered<GenerateText> kText("generate text", "Write lines of words that follow Zipf's law",
                                     "--rows 1000000 -o zipf.txt");
const Registered<GenerateKeys> kKeys("generate keys", "Write distinct keys, one a line",
                                     "--rows 1000000 -o keys.txt");

}  // namespace
}  // namespace rankfold
