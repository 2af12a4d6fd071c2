#include "rankfold/text/dictionary_words.h"

#include <unicode/brkiter.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utext.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>

#include "rankfold/base/error.h"
#include "rankfold/text/unicode.h"

namespace rankfold::unicode {
namespace {

// ICU takes dozens of bytes for each character that it is shown, so a long stretch is shown in pieces.
constexpr std::size_t kLongestPiece = 4096;
// The words that end in this many last bytes of a piece lack their context, and begin the next piece.
constexpr std::size_t kPieceOverlap = 256;

bool is_unspaced(char32_t code) { return (tables().traits(code) & kUnspaced) == kUnspaced; }

// Accents, variation selectors and joiners, which belong to the script of the character before them.
bool inherits_script(char32_t code) {
  return u_getIntPropertyValue(static_cast<UChar32>(code), UCHAR_SCRIPT) == USCRIPT_INHERITED;
}

// No word ends before such a character. The half-width voicing marks of katakana are among them.
bool starts_with_mark(std::string_view text) {
  return u_getIntPropertyValue(static_cast<UChar32>(decode(text).code), UCHAR_WORD_BREAK) == U_WB_EXTEND;
}

// The length of the start of `run` that is all unspaced, or all not.
std::size_t stretch_length(std::string_view run) {
  const bool unspaced = is_unspaced(decode(run).code);
  for (std::size_t length = 0; length < run.size();) {
    const Character next = decode(run.substr(length));
    if (is_unspaced(next.code) != unspaced && !inherits_script(next.code)) return length;
    length += std::max<std::size_t>(next.length, 1);
  }
  return run.size();
}

// Apostrophes and joiners stay only within a word.
std::string_view without_joints(std::string_view word) {
  static constexpr std::array<std::string_view, 3> kJoints{"'", "\u200c", "\u200d"};
  for (std::size_t before = 0; before != word.size();) {
    before = word.size();
    for (const std::string_view joint : kJoints) {
      if (word.starts_with(joint)) word.remove_prefix(joint.size());
      if (word.ends_with(joint)) word.remove_suffix(joint.size());
    }
  }
  return word;
}

class WordBreaks {
 public:
  WordBreaks() {
    UErrorCode status = U_ZERO_ERROR;
    iterator_.reset(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
    require_success(status);
    // ICU picks a dictionary by the script of a stretch's first character, and the long mark ー has none. It
    // would be cut in one way before the first kanji that a process sees, and in another after it.
    show("日本");
    iterator_->next();
  }

  // `text` outlives the calls of next().
  void show(std::string_view text) {
    UErrorCode status = U_ZERO_ERROR;
    text_.adoptInstead(
        utext_openUTF8(text_.orphan(), text.data(), static_cast<std::int64_t>(text.size()), &status));
    iterator_->setText(text_.getAlias(), status);
    require_success(status);
  }
  // The end of the next word. Not to be called once that is the end of the text.
  std::size_t next() { return static_cast<std::size_t>(iterator_->next()); }

 private:
  static void require_success(UErrorCode status) {
    if (U_FAILURE(status) == 0) return;
    throw Error(std::string("ICU cannot find the words of a script without spaces: ") + u_errorName(status) +
                ". Install ICU with all its data, or pass --tokens whitespace.");
  }

  std::unique_ptr<icu::BreakIterator> iterator_;
  icu::LocalUTextPointer text_;
};

WordBreaks& word_breaks() {
  thread_local WordBreaks breaks;
  return breaks;
}

// Calls f(word) for the first words of an unspaced stretch, at least one, and returns their length.
template <class F>
std::size_t cut_piece(std::string_view stretch, F f) {
  std::size_t size = std::min(stretch.size(), kLongestPiece);
  while (size < stretch.size() && is_continuation(stretch[size])) --size;
  const std::size_t trusted = size == stretch.size() ? size : size - kPieceOverlap;
  WordBreaks& breaks = word_breaks();
  breaks.show(stretch.substr(0, size));
  std::size_t start = 0;
  while (start < trusted) {
    std::size_t end = breaks.next();
    while (end < size && starts_with_mark(stretch.substr(end))) end = breaks.next();
    if (end > trusted && start > 0) break;
    f(stretch.substr(start, end - start));
    start = end;
  }
  return start;
}

}  // namespace

bool has_unspaced(std::string_view text) {
  constexpr unsigned char kFirstLeadOfThreeBytes = 0xE0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (static_cast<unsigned char>(text[at]) >= kFirstLeadOfThreeBytes &&
        is_unspaced(decode(text.substr(at)).code))
      return true;
  }
  return false;
}

void for_each_dictionary_word(std::string_view run, const std::function<void(std::string_view)>& f) {
  const auto give = [&](std::string_view word) {
    word = without_joints(word);
    if (!word.empty()) f(word);
  };
  while (!run.empty()) {
    std::string_view stretch = run.substr(0, stretch_length(run));
    run.remove_prefix(stretch.size());
    if (is_unspaced(decode(stretch).code)) {
      while (!stretch.empty()) stretch.remove_prefix(cut_piece(stretch, give));
    } else {
      give(stretch);
    }
  }
}

}  // namespace rankfold::unicode
