#include "rankfold/jobs/generate/corpus.h"

#include <algorithm>
#include <bit>

#include "rankfold/jobs/generate/random.h"
#include "rankfold/jobs/generate/words.h"

namespace rankfold::synthetic {
namespace {

constexpr std::uint64_t kWordsOfCorpus = 1'000'000;
constexpr std::uint64_t kNeverEdited = ~std::uint64_t{0};

enum class Likeness : std::uint8_t { kOriginal, kCopy, kNearCopy };

struct Ancestry {
  Likeness likeness;
  std::uint64_t source;  // The earlier row that a copy is made from.
};

Ancestry ancestry_of(const GenerateCorpusOptions& options, std::uint64_t row) {
  Random random(options.seed + 1, row);
  const double draw = static_cast<double>(random.next() >> 11) * 0x1p-53;
  if (row == 0 || draw >= options.copies + options.near_copies) return {Likeness::kOriginal, row};
  // A few documents are copied very often, as licences and error pages are.
  const std::uint64_t source = random.below(8) == 0 ? random.zipf(row) : random.below(row);
  return {draw < options.copies ? Likeness::kCopy : Likeness::kNearCopy, source};
}

// Its logarithm is about normal: 7 to 3,583 words, and 270 on average.
std::uint64_t draw_document_length(Random& random) {
  const std::uint64_t least = std::uint64_t{7} << std::popcount(random.below(256));
  return least + random.below(least);
}

Script draw_document_script(Random& random) {
  const std::uint64_t draw = random.below(32);
  if (draw == 0) return Script::kGreek;
  return draw == 1 ? Script::kRussian : Script::kLatin;
}

// Appends a sentence of `length` words, whose ranks come from next_rank().
void append_sentence(std::uint64_t seed, Script script, std::uint64_t length, Random& random, auto& next_rank,
                     std::string& text) {
  const std::uint64_t quoting = random.below(16);
  if (quoting < 2) text += quoting == 0 ? "\"" : "“";
  const std::size_t start = text.size();
  for (; length != 0; --length) {
    const std::uint64_t rank = next_rank();
    append_word(seed, rank, script, text);
    if (script == Script::kLatin && rank % 128 == 127) text += "é";
    if (length != 1) text += random.below(12) == 0 ? ", " : " ";
  }
  if (script == Script::kLatin) capitalise(text[start]);
  text += '.';
  if (quoting < 2) text += quoting == 0 ? "\"" : "”";
}

}  // namespace

void make_document(const GenerateCorpusOptions& options, std::uint64_t row, std::string& text) {
  const Ancestry own = ancestry_of(options, row);
  Ancestry original = own;
  while (original.likeness != Likeness::kOriginal) original = ancestry_of(options, original.source);

  // The edits have a stream of their own, so that all else stays as in the original.
  Random random(options.seed, original.source);
  Random edits(options.seed + 2, row);
  const Script script = draw_document_script(random);
  std::uint64_t left = draw_document_length(random);
  const std::uint64_t period = edits.between(30, 300);
  std::uint64_t until_edit =
      own.likeness == Likeness::kNearCopy ? edits.below(std::min(period, left)) : kNeverEdited;
  const auto next_rank = [&] {
    const std::uint64_t rank = random.zipf(kWordsOfCorpus);
    if (until_edit-- != 0) return rank;
    until_edit = period - 1;
    return rank + edits.between(1, kWordsOfCorpus);
  };

  text.clear();
  while (left != 0) {
    const std::uint64_t length = std::min(left, random.between(5, 24));
    append_sentence(options.seed, script, length, random, next_rank, text);
    left -= length;
    if (left != 0) text += random.below(3) == 0 ? '\n' : ' ';
  }
}

}  // namespace rankfold::synthetic
