// The rules for words as plain reference code: shared by the unit tests and the fuzzer.
#pragma once

#include <re2/re2.h>
#include <unicode/brkiter.h>
#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uniset.h>
#include <unicode/unistr.h>
#include <unicode/uscript.h>
#include <unicode/utf8.h>

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/text/ngrams.h"
#include "rankfold/text/tokenizer.h"

namespace rankfold::checks {

using Words = std::vector<std::string>;
inline constexpr std::array kAllTokens{Tokens::kWords, Tokens::kWhitespace, Tokens::kSpace};

inline Words words_of(const Tokenizer& tokenizer, std::string_view text) {
  // An exact allocation, so that AddressSanitizer sees a read past the end.
  const std::vector<char> exact(text.begin(), text.end());
  Words words;
  tokenizer.for_each({exact.data(), exact.size()}, [&](std::string_view word) { words.emplace_back(word); });
  return words;
}

inline Words reference_split(std::string_view text, std::string_view separators) {
  Words parts(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (separators.find(text[i]) == std::string_view::npos) {
      parts.back() += text[i];
    } else {
      parts.emplace_back();
      if (text.substr(i, 2) == "\r\n") ++i;
    }
  }
  return parts;
}

inline bool is_invisible(UChar32 code) {
  return u_charType(code) == U_FORMAT_CHAR &&
         u_hasBinaryProperty(code, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) != 0 &&
         u_getIntPropertyValue(code, UCHAR_WORD_BREAK) != U_WB_OTHER;
}

inline void strip_joints(std::string& word) {
  static const RE2 kEdges("^['\u200c\u200d]+|['\u200c\u200d]+$");
  RE2::GlobalReplace(&word, kEdges, "");
}

inline Words reference_runs(const std::string& text) {
  const auto all = icu::UnicodeString::fromUTF8(text);
  const auto is_word = [&](std::int32_t i) {
    return i >= 0 && i < all.length() &&
           ((U_GET_GC_MASK(all.char32At(i)) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_ND_MASK)) != 0 ||
            u_hasBinaryProperty(all.char32At(i), UCHAR_IDEOGRAPHIC) != 0 || is_invisible(all.char32At(i)));
  };
  Words runs(1);
  for (std::int32_t i = 0; i < all.length(); i = all.moveIndex32(i, 1)) {
    if (is_word(i)) {
      const bool is_joiner = all[i] == u'\u200c' || all[i] == u'\u200d';
      if (is_joiner || !is_invisible(all.char32At(i)))
        icu::UnicodeString(all.char32At(i)).toUTF8String(runs.back());
    } else if ((all[i] == u'\'' || all[i] == u'’') && is_word(i - 1) && is_word(i + 1)) {
      runs.back() += '\'';
    } else {
      runs.emplace_back();
    }
  }
  for (std::string& run : runs) strip_joints(run);
  return runs;
}

inline bool is_unspaced(UChar32 code) {
  UErrorCode status = U_ZERO_ERROR;
  static const icu::UnicodeSet kUnspaced(
      u"[[[:Hani:][:Hira:][:Kana:][:Thai:][:Laoo:][:Khmr:][:Mymr:][:WB=Katakana:]\uff9e\uff9f]&"
      u"[[:L:][:M:][:Nl:]]]",
      status);
  return kUnspaced.contains(code) != 0;
}

// The ends of the words of an unspaced stretch. ICU is shown 4,096 bytes at a time, and the words that end in
// the last 256 of them are shown again.
inline std::vector<std::int32_t> reference_ends(const icu::UnicodeString& stretch) {
  static const auto kBreaks = [] {
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<icu::BreakIterator> breaks(icu::BreakIterator::createWordInstance("", status));
    const icu::UnicodeString loads_dictionary(u"日本");
    breaks->setText(loads_dictionary);
    breaks->next();
    return breaks;
  }();
  std::vector<std::int32_t> ends;
  for (std::int32_t start = 0; start < stretch.length(); start = ends.back()) {
    icu::UnicodeString piece;
    std::vector<std::int32_t> bytes_before{0};
    while (start + piece.length() < stretch.length()) {
      const UChar32 code = stretch.char32At(start + piece.length());
      const std::int32_t bytes = bytes_before.back() + U8_LENGTH(code);
      if (bytes > 4096) break;
      bytes_before.resize(static_cast<std::size_t>(piece.append(code).length()) + 1, bytes);
    }
    const std::int32_t trusted = bytes_before.back() - (start + piece.length() < stretch.length() ? 256 : 0);
    const std::size_t earlier = ends.size();
    kBreaks->setText(piece);
    for (std::int32_t end = 0; (end = kBreaks->next()) != icu::BreakIterator::DONE;) {
      if (end < piece.length() && u_getIntPropertyValue(piece.char32At(end), UCHAR_WORD_BREAK) == U_WB_EXTEND)
        continue;
      if (bytes_before[static_cast<std::size_t>(end)] > trusted && ends.size() > earlier) break;
      ends.push_back(start + end);
    }
  }
  return ends;
}

inline void append_dictionary_words(const icu::UnicodeString& run, Words& words) {
  for (std::int32_t start = 0, end = 0; start < run.length(); start = end) {
    const bool unspaced = is_unspaced(run.char32At(start));
    while (end < run.length() &&
           (is_unspaced(run.char32At(end)) == unspaced ||
            u_getIntPropertyValue(run.char32At(end), UCHAR_SCRIPT) == USCRIPT_INHERITED))
      end = run.moveIndex32(end, 1);
    const icu::UnicodeString stretch(run, start, end - start);
    for (std::int32_t from = 0;
         const auto to : unspaced ? reference_ends(stretch) : std::vector{end - start}) {
      strip_joints(stretch.tempSubStringBetween(from, to).toUTF8String(words.emplace_back()));
      if (words.back().empty()) words.pop_back();
      from = to;
    }
  }
}

inline Words reference_words(const std::string& text, Tokens tokens, bool keep_case) {
  Words runs = tokens == Tokens::kWords
                   ? reference_runs(text)
                   : reference_split(text, tokens == Tokens::kSpace ? " \r\n" : " \t\n\v\f\r");
  if (tokens != Tokens::kSpace) std::erase(runs, "");
  Words words;
  for (const std::string& run : runs) {
    auto converted = icu::UnicodeString::fromUTF8(run);
    if (!keep_case) converted.toLower(icu::Locale::getRoot());
    UErrorCode status = U_ZERO_ERROR;
    if (tokens == Tokens::kWords) {
      append_dictionary_words(icu::Normalizer2::getNFCInstance(status)->normalize(converted, status), words);
    } else {
      converted.toUTF8String(words.emplace_back());
    }
  }
  return words;
}

inline Words ngrams_of(Ngrams& ngrams, std::string_view text) {
  Words found;
  ngrams.for_each(text, [&](std::string_view ngram) { found.emplace_back(ngram); });
  return found;
}

inline Words reference_ngrams(const Words& words, std::size_t n) {
  Words ngrams;
  for (std::size_t first = 0; first + n <= words.size(); ++first) {
    ngrams.push_back(words[first]);
    for (std::size_t i = 1; i < n; ++i) ngrams.back() += " " + words[first + i];
  }
  return ngrams;
}

}  // namespace rankfold::checks
