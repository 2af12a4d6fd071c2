#include "rankfold/text/ngrams.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "rankfold/base/bytes.h"
#include "rankfold/base/error.h"
#include "rankfold/base/padded_copy.h"
#include "rankfold/text/lines.h"

namespace rankfold {
namespace {

constexpr std::size_t kNgramsInBatch = 512;
constexpr std::size_t kLettersInBatch = 8192;

}  // namespace

Ngrams::Ngrams(std::size_t n, Tokenizer tokenizer, Within within)
    : n_(n), tokenizer_(tokenizer), within_(within) {
  if (n == 0 || n > kMostWords) {
    throw UsageError("an n-gram has from 1 to " + std::to_string(kMostWords) + " words, not " +
                     std::to_string(n) + ".");
  }
  batch_.resize((2 * n) + kNgramsInBatch);
  starts_.resize(batch_.size() + 1);
}

// N-grams are given out in batches, since reading bytes that were stored a moment ago would stall.
void Ngrams::scan(std::string_view text, const std::function<void(Batch)>& take) {
  const std::size_t n = n_;
  const std::size_t most_words = batch_.size();
  std::size_t* const starts = starts_.data();
  std::string_view* const batch = batch_.data();
  char* letters = letters_.data();
  std::size_t room = letters_.size();
  std::size_t used = 0;
  std::size_t words = 0;
  std::size_t in_line = 0;
  std::size_t count = 0;
  const auto add_line = [&](std::string_view line) {
    in_line = 0;
    tokenizer_.for_each(line, [&](std::string_view word) {
      if (words == most_words || used + word.size() + kPadding >= room) [[unlikely]] {
        take({batch, std::exchange(count, 0)});
        in_line = std::min(in_line, n - 1);
        used = keep_last(in_line, words, word.size());
        words = in_line;
        letters = letters_.data();
        room = letters_.size();
      }
      char* const end = may_read_past(word.data(), 16) ? copy_padded<16>(letters + used, word)
                                                       : copy_bytes(letters + used, word);
      *end = ' ';
      used += word.size() + 1;
      starts[++words] = used;
      if (++in_line >= n) batch[count++] = {letters + starts[words - n], end};
    });
  };
  within_ == Within::kLine ? for_each_line(text, add_line) : add_line(text);
  take({batch, count});
  if (letters_.size() > 16 * kLettersInBatch) std::string().swap(letters_);
}

// Moves the last `kept` of the `words` to the front, and makes room for the next. Returns their bytes.
std::size_t Ngrams::keep_last(std::size_t kept, std::size_t words, std::size_t next_size) {
  const std::size_t first = starts_[words - kept];
  const std::size_t used = starts_[words] - first;
  std::memmove(letters_.data(), letters_.data() + first, used);
  for (std::size_t i = 0; i <= kept; ++i) starts_[i] = starts_[words - kept + i] - first;
  const std::size_t wanted = used + next_size + kLettersInBatch;
  if (letters_.size() < wanted) letters_.resize(wanted);
  return used;
}

}  // namespace rankfold
