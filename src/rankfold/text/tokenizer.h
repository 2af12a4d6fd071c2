// Splits text into words and lower-cases them, a few kilobytes at a time on the vector path.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "rankfold/text/scan.h"

namespace rankfold {

enum class Tokens : std::uint8_t {
  // Runs of letters, marks and decimal digits, in NFC. ' or ’ between two of them stays, as '.
  // Invisible characters, such as a soft hyphen, do not end a word.
  // Scripts without spaces, such as Chinese, Japanese and Thai, are cut by ICU's dictionaries.
  kWords,
  // Runs of anything but ASCII white space.
  kWhitespace,
  // What lies between single spaces and line ends: n of those give n + 1 words, empty ones included.
  kSpace,
};

class Tokenizer {
 public:
  explicit Tokenizer(Tokens tokens = Tokens::kWords, bool keep_case = false)
      : tokens_(tokens), keep_case_(keep_case) {}

  // Calls f(word) for each word in order. `word` is valid only during the call. `text` is valid UTF-8
  // of any size, without its final line end, and need not be padded.
  template <class F>
  void for_each(std::string_view text, F&& f) const {
    Batch batch;
    for (bool more = true; more;) {
      more = fill(text, batch);
      const char* const base = batch.base;
      const std::size_t stretch = batch.stretch;
      const scan::Offset* const end = batch.bounds.data() + 2 * batch.count;
      for (const scan::Offset* bounds = batch.bounds.data(); bounds != end; bounds += 2) {
        f(std::string_view(base + bounds[0], std::size_t{bounds[1]} - bounds[0] + stretch));
      }
    }
  }

  // The length of the separator that starts at text[0], or 0. Cutting the input there and dropping the
  // separator leaves its words unchanged. `text` may be invalid or start within a character.
  // CRLF is one separator, so the caller must not start or end `text` between the two.
  std::size_t separator_length(std::string_view text) const;

  // An entry of a word list as for_each would give it, without the white space around it.
  std::string normalize(std::string_view word) const;

 private:
  // Lower-casing grows a word by half at most and NFC triples it; such words follow the window's copy.
  static constexpr std::size_t kBatchBytes = 6 * scan::kWindow;

  struct Batch {
    alignas(scan::kBlock) std::array<char, kBatchBytes> characters;
    std::array<scan::Offset, 2 * (scan::kWindow + scan::kBlock)> bounds;  // Start and end of each word.
    std::size_t count;
    // A word longer than a window is a batch of its own: `base` points at `long_word` instead of
    // `characters`, and `stretch` is its length. So for_each has one call of f, which gets inlined.
    const char* base;
    std::size_t stretch;
    std::string long_word;  // Or the words of a long run in a script without spaces, with spaces between.
  };

  // Moves words from the front of `text` into `batch`. Returns whether any text is left to look at.
  bool fill(std::string_view& text, Batch& batch) const;
  void split(std::string_view window, Batch& batch) const;
  void take_long_word(std::string_view word, Batch& batch) const;
  void rewrite(std::string_view window, std::span<const scan::Offset> places, Batch& batch) const;
  std::string convert(std::string_view word) const;

  Tokens tokens_;
  bool keep_case_;
};

}  // namespace rankfold
