// The vector kernels treat every byte outside ASCII as part of a word. A table then corrects that and
// lower-cases in place. Only the rare word whose length or composition may change goes through ICU,
// and so does a run in a script without spaces, which is then cut into its words.
#include "rankfold/text/tokenizer.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "rankfold/text/dictionary_words.h"
#include "rankfold/text/unicode.h"

namespace rankfold {
namespace {

using scan::Offset;
using unicode::Traits;

constexpr std::string_view kCurlyApostrophe = "’";
constexpr std::string_view kCapitalSigma = "Σ";

bool is_whitespace(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

bool is_alphanumeric(char32_t code) { return code - '0' < 10 || (code | 0x20) - 'a' < 26; }

bool is_word_character(char32_t code) {
  return code < 0x80 ? is_alphanumeric(code) : (unicode::tables().traits(code) & unicode::kNotWord) == 0;
}

std::size_t apostrophe_length(std::string_view text) {
  if (text.starts_with('\'')) return 1;
  return text.starts_with(kCurlyApostrophe) ? kCurlyApostrophe.size() : 0;
}

// With straight apostrophes and without what is invisible, but for the joiners that Persian and Indic words
// are spelled with. Those and apostrophes stay only between other characters.
std::string plain_spelling(std::string_view word) {
  constexpr char32_t kNonJoiner = 0x200C, kJoiner = 0x200D;
  std::string plain;
  plain.reserve(word.size());
  std::size_t size = 0;
  while (!word.empty()) {
    const auto [code, length] = unicode::decode(word);
    const std::string_view character = word.substr(0, std::max<std::size_t>(length, 1));
    word.remove_prefix(character.size());
    if (const bool is_apostrophe = apostrophe_length(character) != 0;
        is_apostrophe || code == kNonJoiner || code == kJoiner) {
      if (size > 0) plain += is_apostrophe ? "'" : character;
    } else if (code < 0x80 || !unicode::is_invisible(code)) {
      size = plain.append(character).size();
    }
  }
  plain.resize(size);
  return plain;
}

// Looks at the characters of one window that are outside ASCII.
class Refiner {
 public:
  Refiner(std::string_view window, char* copy, scan::Classes& classes)
      : tables_(unicode::tables()), window_(window), copy_(copy), classes_(classes) {}

  // Lower-cases them in the copy, and takes those that are no part of a word out of `classes`.
  // Writes the places that this cannot settle to `places`, and returns their number.
  template <bool kLower>
  std::size_t run(bool words, Offset* places) {
    const auto watched = static_cast<Traits>((kLower ? unicode::kSpecialLower : 0) |
                                             (words ? unicode::kNotWord | unicode::kUnstable : 0));
    const unicode::Tables& tables = tables_;
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(window_.data());
    char* const copy = copy_;
    std::size_t unsettled = 0;
    for (const Offset place : std::span(places, scan::list_bits(classes_.lead, window_.size(), places))) {
      const std::uint8_t* const lead = bytes + place;
      Traits traits = 0;
      std::size_t length = 2;
      if (lead[0] < 0xE0) {
        const std::size_t code = (lead[0] & 0x1FU) << 6 | (lead[1] & 0x3FU);
        traits = tables.basic[code];
        if constexpr (kLower) std::memcpy(copy + place, tables.lower[code].data(), 2);
      } else if (lead[0] < 0xF0) {
        traits = tables.basic[(lead[0] & 0x0FU) << 12 | (lead[1] & 0x3FU) << 6 | (lead[2] & 0x3FU)];
        length = 3;
      } else {
        traits = traits_at(place);
        length = 4;
      }
      if ((traits & watched) != 0 && !settle(place, length, traits & watched)) places[unsettled++] = place;
    }
    return unsettled;
  }

 private:
  static constexpr Traits kEdge = unicode::kNotWord | unicode::kCaseless;

  Traits traits_at(std::size_t place) const {
    if (place == window_.size()) return kEdge;
    const auto byte = static_cast<std::uint8_t>(window_[place]);
    return tables_.traits(byte < 0x80 ? byte : unicode::decode(window_.substr(place)).code);
  }

  Traits traits_before(std::size_t place) const {
    if (place == 0) return kEdge;
    do --place;
    while (place > 0 && unicode::is_continuation(window_[place]));
    return traits_at(place);
  }

  bool settle(std::size_t place, std::size_t length, Traits traits) {
    const std::string_view character(window_.data() + place, length);
    if ((traits & unicode::kNotWord) != 0) {
      if (character == kCurlyApostrophe &&
          ((traits_before(place) | traits_at(place + length)) & unicode::kNotWord) == 0) {
        return false;
      }
      for (std::size_t bit = place; bit < place + length; ++bit) {
        classes_.word[bit / scan::kBlock] &= ~(std::uint64_t{1} << bit % scan::kBlock);
      }
      return true;
    }
    if (traits == unicode::kReorders) return (traits_before(place) & unicode::kUnstable) == 0;
    if (traits == unicode::kComposes) return (traits_before(place) & unicode::kInert) != 0;
    return character == kCapitalSigma && settle_sigma(place);
  }

  // The table has written σ. It is ς after a cased letter, unless another follows.
  bool settle_sigma(std::size_t place) {
    const Traits before = traits_before(place);
    const Traits after = traits_at(place + kCapitalSigma.size());
    if ((before & unicode::kCaseless) != 0 || (after & unicode::kCased) != 0) return true;
    if ((before & unicode::kCased) == 0 || (after & unicode::kCaseless) == 0) return false;
    std::ranges::copy(std::string_view("ς"), copy_ + place);
    return true;
  }

  const unicode::Tables& tables_;
  std::string_view window_;
  char* copy_;
  scan::Classes& classes_;
};

std::size_t split_at_spaces(std::string_view window, Offset* bounds) {
  scan::Offsets breaks;
  const std::size_t count = scan::find_breaks(window, ' ', breaks.data());
  bounds[0] = 0;
  for (std::size_t i = 0; i < count; ++i) {
    bounds[2 * i + 1] = breaks[i];
    bounds[2 * i + 2] = static_cast<Offset>(breaks[i] + scan::break_length(window, breaks[i]));
  }
  bounds[2 * count + 1] = static_cast<Offset>(window.size());
  return count + 1;
}

scan::WordBytes word_bytes(Tokens tokens) {
  if (tokens == Tokens::kWords) return scan::WordBytes::kAlphanumeric;
  return tokens == Tokens::kWhitespace ? scan::WordBytes::kNotWhitespace : scan::WordBytes::kAny;
}

// Replaces each of the `count` runs by its words, and returns their number.
std::size_t cut_unspaced_runs(const char* characters, Offset* bounds, std::size_t count) {
  const std::vector<Offset> runs(bounds, bounds + (2 * count));
  Offset* next = bounds;
  const std::function<void(std::string_view)> keep = [&](std::string_view word) {
    *next++ = static_cast<Offset>(word.data() - characters);
    *next++ = static_cast<Offset>(word.data() + word.size() - characters);
  };
  for (std::size_t i = 0; i < runs.size(); i += 2) {
    const std::string_view run(characters + runs[i], characters + runs[i + 1]);
    unicode::has_unspaced(run) ? unicode::for_each_dictionary_word(run, keep) : keep(run);
  }
  return static_cast<std::size_t>(next - bounds) / 2;
}

std::string with_spaces_between_words(std::string_view run) {
  std::string words;
  words.reserve(run.size() + (run.size() / 2));
  unicode::for_each_dictionary_word(run, [&](std::string_view word) { words.append(word).push_back(' '); });
  if (!words.empty()) words.pop_back();
  return words;
}

}  // namespace

std::size_t Tokenizer::separator_length(std::string_view text) const {
  if (text.empty()) return 0;
  if (text[0] == '\r' || text[0] == '\n' || text[0] == ' ') return scan::break_length(text, 0);
  if (tokens_ != Tokens::kWords) return tokens_ == Tokens::kWhitespace && is_whitespace(text[0]) ? 1 : 0;
  // What comes before is unknown, so an apostrophe separates only when no word goes on after it.
  const std::size_t apostrophe = apostrophe_length(text);
  const unicode::Character next = unicode::decode(text.substr(apostrophe));
  if (next.length == 0 || is_word_character(next.code)) return 0;
  return apostrophe != 0 ? apostrophe : next.length;
}

std::string Tokenizer::normalize(std::string_view word) const {
  const auto is_padding = [&](char byte) { return is_whitespace(byte) && separator_length({&byte, 1}) != 0; };
  while (!word.empty() && is_padding(word.front())) word.remove_prefix(1);
  while (!word.empty() && is_padding(word.back())) word.remove_suffix(1);
  return convert(word);
}

std::string Tokenizer::convert(std::string_view word) const {
  if (tokens_ != Tokens::kWords) return keep_case_ ? std::string(word) : unicode::to_lower(word);
  std::string plain = plain_spelling(word);
  // Each form replaces the last, since a word may be as long as a record.
  if (!keep_case_) unicode::to_lower(plain).swap(plain);
  return unicode::to_nfc(plain);
}

bool Tokenizer::fill(std::string_view& text, Batch& batch) const {
  // A long run may have several words, with spaces between them. Each is a batch.
  const auto rest_of_run = [&batch] {
    return std::string_view(batch.base + batch.stretch, batch.long_word.data() + batch.long_word.size());
  };
  if (!batch.long_word.empty()) [[unlikely]] {
    if (const std::string_view rest = rest_of_run(); !rest.empty()) {
      batch.base = rest.data() + 1;
      batch.stretch = std::min(rest.find(' ', 1), rest.size()) - 1;
      return true;
    }
    batch.long_word.clear();
  }
  if (text.size() <= scan::kWindow) {
    split(text, batch);
    return false;
  }
  std::size_t cut = scan::kWindow;
  while (cut > 0 && separator_length(text.substr(cut)) == 0) --cut;
  if (cut > 0 && text[cut - 1] == '\r' && text[cut] == '\n') --cut;
  if (separator_length(text.substr(cut)) != 0) {
    split(text.substr(0, cut), batch);
  } else {
    cut = scan::kWindow;
    while (cut < text.size() && separator_length(text.substr(cut)) == 0) ++cut;
    take_long_word(text.substr(0, cut), batch);
    if (cut == text.size() && rest_of_run().empty()) return false;
  }
  text.remove_prefix(cut + separator_length(text.substr(cut)));
  return true;
}

void Tokenizer::take_long_word(std::string_view word, Batch& batch) const {
  std::string().swap(batch.long_word);
  batch.long_word = convert(word);
  if (tokens_ == Tokens::kWords && unicode::has_unspaced(batch.long_word))
    with_spaces_between_words(batch.long_word).swap(batch.long_word);
  batch.base = batch.long_word.data();
  batch.stretch = std::min(batch.long_word.find(' '), batch.long_word.size());
  batch.bounds[0] = batch.bounds[1] = 0;
  batch.count = batch.long_word.empty() ? 0 : 1;
}

void Tokenizer::split(std::string_view window, Batch& batch) const {
  char* const copy = batch.characters.data();
  batch.base = copy;
  batch.stretch = 0;
  scan::Classes classes;
  scan::classify(window, word_bytes(tokens_), !keep_case_, copy, classes);

  const bool words = tokens_ == Tokens::kWords;
  scan::Offsets places;
  std::size_t unsettled = 0;
  if (!classes.ascii && (words || !keep_case_)) {
    Refiner refiner(window, copy, classes);
    unsettled =
        keep_case_ ? refiner.run<false>(words, places.data()) : refiner.run<true>(words, places.data());
  }
  batch.count = tokens_ == Tokens::kSpace ? split_at_spaces(window, batch.bounds.data())
                                          : scan::find_runs(classes, window.size(), batch.bounds.data());
  if (unsettled != 0) rewrite(window, {places.data(), unsettled}, batch);
}

// Converts the words that hold `places`.
void Tokenizer::rewrite(std::string_view window, std::span<const Offset> places, Batch& batch) const {
  char* const characters = batch.characters.data();
  std::size_t used = window.size();
  Offset* word = batch.bounds.data();
  bool has_vanished = false;
  bool has_unspaced = false;
  for (auto next = places.begin(); next != places.end(); word += 2) {
    const std::size_t place = *next;
    while (word[1] <= place) word += 2;
    const auto first = next;
    while (next != places.end() && *next < word[1]) ++next;
    if (next - first == 1 && window.substr(place).starts_with(kCurlyApostrophe)) {
      // Common in English, and needs no ICU: the word's start moves up to close the gap.
      characters[place] = '\'';
      std::memmove(characters + word[0] + 2, characters + word[0], place + 1 - word[0]);
      word[0] = static_cast<Offset>(word[0] + 2);
    } else {
      const std::string converted = convert(window.substr(word[0], std::size_t{word[1]} - word[0]));
      word[0] = static_cast<Offset>(used);
      used += converted.copy(characters + used, kBatchBytes - used);
      word[1] = static_cast<Offset>(used);
      has_vanished = has_vanished || converted.empty();
      has_unspaced = has_unspaced || (tokens_ == Tokens::kWords && unicode::has_unspaced(converted));
    }
  }
  if (has_unspaced) batch.count = cut_unspaced_runs(characters, batch.bounds.data(), batch.count);
  if (!has_vanished) return;
  Offset* kept = batch.bounds.data();
  for (word = kept; word != batch.bounds.data() + 2 * batch.count; word += 2) {
    if (word[0] != word[1]) kept = std::copy_n(std::array{word[0], word[1]}.begin(), 2, kept);
  }
  batch.count = static_cast<std::size_t>(kept - batch.bounds.data()) / 2;
}

}  // namespace rankfold
