#include "rankfold/sketch/minhash_ngrams.h"

#include <algorithm>
#include <array>
#include <string>

#include "rankfold/base/error.h"
#include "rankfold/base/hash.h"
#include "rankfold/text/tokenizer.h"

namespace rankfold {
namespace {

// With this many different keys at once, hardly a slot of a MinHash is left vacant.
constexpr std::size_t kNgramBatch = 2048;
constexpr std::uint64_t kPolynomialBase = 0xF1357AEA2E62A9C5;

constexpr std::size_t kShortWord = 16;
// From kShortWord - n on, these bytes are a mask of the first n.
constexpr auto kWordMasks = [] {
  std::array<char, 2 * kShortWord> bytes{};
  std::fill_n(bytes.begin(), kShortWord, '\xFF');
  return bytes;
}();

// No branch depends on the length of a short word. A word has no zero byte, so its length needs no hashing.
inline std::uint64_t hash_of_word(std::string_view word) {
  if (word.size() > kShortWord) [[unlikely]]
    return hash_bytes(word);
  const auto hash_padded = [mask = &kWordMasks[kShortWord - word.size()]](const char* bytes) {
    const std::uint64_t first = load<std::uint64_t>(bytes) & load<std::uint64_t>(mask);
    const std::uint64_t second = load<std::uint64_t>(bytes + 8) & load<std::uint64_t>(mask + 8);
    // Neither constant is UTF-8, so neither factor is zero.
    return folded_multiply(first ^ 0xA0761D6478BD64FF, second ^ 0xE7037ED1A0B428FF);
  };
  if (may_read_past(word.data(), kShortWord)) [[likely]]
    return hash_padded(opaque(word.data()));
  std::array<char, kShortWord> padded{};
  word.copy(padded.data(), padded.size());
  return hash_padded(padded.data());
}

}  // namespace

NgramHasher::NgramHasher(std::uint64_t words) : words_(words) {
  if (words < 1 || words > kMostWords) {
    throw UsageError("an n-gram cannot have " + std::to_string(words) + " words. Pass --ngrams from 1 to " +
                     std::to_string(kMostWords) + ".");
  }
  for (std::size_t word = 0; word < words_; ++word) power_ *= kPolynomialBase;
  prefixes_.resize(words_ + kNgramBatch);
  hashes_.resize(kNgramBatch);
}

void NgramHasher::hash(std::string_view text,
                       const std::function<void(std::span<const std::uint64_t>)>& take) {
  std::uint64_t* const first = prefixes_.data();
  std::uint64_t* const end = first + prefixes_.size();
  std::uint64_t* next = first;
  std::uint64_t prefix = 0;
  *next++ = prefix;
  Tokenizer().for_each(text, [&](std::string_view word) {
    if (next == end) [[unlikely]] {
      take(ngrams_up_to(prefixes_.size() - 1));
      next = std::copy(end - words_, end, first);
    }
    prefix = (prefix * kPolynomialBase) + hash_of_word(word);
    *next++ = prefix;
  });
  const auto last = static_cast<std::size_t>(next - first - 1);
  if (last >= words_) return take(ngrams_up_to(last));
  take(std::array{last == 0 ? hash_bytes(text) : scramble(prefix)});
}

MinHash NgramHasher::sketch(std::string_view text) {
  MinHash sketch;
  hash(text, [&](std::span<const std::uint64_t> hashes) { sketch.add_hashes(hashes); });
  return sketch;
}

std::span<const std::uint64_t> NgramHasher::ngrams_up_to(std::size_t last) {
  const std::span hashes(hashes_.data(), last + 1 - words_);
  const std::uint64_t* const before = prefixes_.data();
  const std::uint64_t* const after = before + words_;
  const std::uint64_t power = power_;
  for (std::size_t at = 0; at < hashes.size(); ++at) hashes[at] = scramble(after[at] - (before[at] * power));
  return hashes;
}

}  // namespace rankfold
