// The tokenizer must agree with the rules for words as ICU applies them, a character at a time.
#include <cstdlib>

#include "../support/word_checks.h"
#include "rankfold/text/utf8.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace rankfold;
  if (size < 2) return 0;
  const auto choice = static_cast<unsigned char>(data[0]);
  const Tokens tokens = checks::kAllTokens[(choice & 3U) % checks::kAllTokens.size()];
  const bool keep_case = (choice & 4) != 0;
  const Tokenizer tokenizer(tokens, keep_case);
  tokenizer.separator_length({data + 2, size - 2});
  // A start of chosen length moves the input across the end of a window.
  const std::size_t shift = choice >= 240 ? scan::kWindow - static_cast<unsigned char>(data[1]) : 0;
  const std::string text =
      std::string(shift, (choice & 8) != 0 ? 'x' : '.') + std::string(data + 2, size - 2);
  if (find_invalid_utf8(text) != std::string_view::npos) return 0;
  tokenizer.normalize(text);
  const checks::Words words = checks::reference_words(text, tokens, keep_case);
  if (checks::words_of(tokenizer, text) != words) std::abort();
  Ngrams ngrams(1 + ((choice >> 4) & 3U), tokenizer);
  if (checks::ngrams_of(ngrams, text) != checks::reference_ngrams(words, ngrams.n())) std::abort();
  return 0;
}
