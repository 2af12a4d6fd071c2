// The rules for words as plain reference code: shared by the unit tests and the fuzzer.
#pragma once

#include <re2/re2.h>
#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <array>
#include <string>
#include <string_view>
#include <vector>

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

inline Words reference_runs(const std::string& text) {
  const auto all = icu::UnicodeString::fromUTF8(text);
  const auto is_word = [&](std::int32_t i) {
    return i >= 0 && i < all.length() &&
           ((U_GET_GC_MASK(all.char32At(i)) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_ND_MASK)) != 0 ||
            is_invisible(all.char32At(i)));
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
  static const RE2 kEdges("^['\u200c\u200d]+|['\u200c\u200d]+$");
  for (std::string& run : runs) RE2::GlobalReplace(&run, kEdges, "");
  return runs;
}

inline Words reference_words(const std::string& text, Tokens tokens, bool keep_case) {
  Words words = tokens == Tokens::kWords
                    ? reference_runs(text)
                    : reference_split(text, tokens == Tokens::kSpace ? " \r\n" : " \t\n\v\f\r");
  if (tokens != Tokens::kSpace) std::erase(words, "");
  for (std::string& word : words) {
    auto converted = icu::UnicodeString::fromUTF8(word);
    if (!keep_case) converted.toLower(icu::Locale::getRoot());
    UErrorCode status = U_ZERO_ERROR;
    if (tokens == Tokens::kWords)
      converted = icu::Normalizer2::getNFCInstance(status)->normalize(converted, status);
    word.clear();
    converted.toUTF8String(word);
  }
  return words;
}

}  // namespace rankfold::checks
