// Small tests that the parts of the wikitext reader share.
#pragma once

#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "rankfold/text/ascii.h"

namespace rankfold::wikitext {

inline constexpr std::size_t kNowhere = std::string_view::npos;

class ByteSet {
 public:
  constexpr explicit ByteSet(std::string_view bytes) {
    for (const char byte : bytes) members_[static_cast<unsigned char>(byte)] = true;
  }
  constexpr bool has(char byte) const { return members_[static_cast<unsigned char>(byte)]; }

  // The first position from `at` on whose byte is a member, or is none. Either may be the end of the text.
  constexpr std::size_t find(std::string_view text, std::size_t at = 0) const {
    while (at < text.size() && !has(text[at])) ++at;
    return at;
  }
  constexpr std::size_t skip(std::string_view text, std::size_t at = 0) const {
    while (at < text.size() && has(text[at])) ++at;
    return at;
  }
  constexpr std::string_view trim(std::string_view text) const {
    while (!text.empty() && has(text.back())) text.remove_suffix(1);
    return text.substr(skip(text));
  }

 private:
  std::array<bool, 256> members_{};
};

inline constexpr ByteSet kWhitespace(" \t\n\r");
inline constexpr ByteSet kLetters("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
inline constexpr ByteSet kLanguageCodeBytes("abcdefghijklmnopqrstuvwxyz-");
inline constexpr ByteSet kAlphanumerics("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");

// Whether `word`, in any case, is in a list of lower-case words.
template <class List>
constexpr bool is_one_of(std::string_view word, const List& list) {
  return std::ranges::any_of(list, [&](std::string_view other) { return equal_ignoring_case(word, other); });
}

template <class... Words>
constexpr auto word_list(Words... words) {
  return std::array{std::string_view(words)...};
}

constexpr bool starts_ignoring_case(std::string_view text, std::string_view prefix) {
  return equal_ignoring_case(text.substr(0, prefix.size()), prefix);
}

inline constexpr auto kSchemes =
    word_list("http", "https", "ftp", "ftps", "sftp", "git", "gopher", "irc", "ircs", "mms", "nntp", "redis",
              "ssh", "svn", "telnet", "worldwind");

// Whether `text` starts with a protocol that MediaWiki makes external links of.
constexpr bool starts_with_address(std::string_view text) {
  constexpr auto kWithoutSlashes = word_list("bitcoin", "geo", "magnet", "mailto", "matrix", "news", "sip",
                                             "sips", "sms", "tel", "urn", "xmpp");
  const std::string_view scheme = text.substr(0, kLetters.skip(text));
  text.remove_prefix(scheme.size());
  if (scheme.empty()) return text.starts_with("//");
  if (text.starts_with("://")) return is_one_of(scheme, kSchemes);
  // "Matrix: Reloaded" is rather a title.
  return text.size() > 1 && text[0] == ':' && text[1] != ' ' && is_one_of(scheme, kWithoutSlashes);
}

inline void append_character(std::string& text, char32_t code) {
  std::array<std::uint8_t, U8_MAX_LENGTH> bytes{};
  std::size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, code);  // NOLINT(bugprone-inc-dec-in-conditions): within ICU's macro
  text.append(reinterpret_cast<const char*>(bytes.data()), length);
}

// Remembers the result of a search to the right. Markup without an end then costs one search of the text,
// however often it opens. The searches must start at positions that never decrease.
class Lookahead {
 public:
  template <class Search>
  std::size_t find(std::size_t from, Search search) {
    if (found_ < from) found_ = search(from);
    return found_;
  }

 private:
  std::size_t found_ = 0;  // No search starts at 0, since what it would close comes first.
};

}  // namespace rankfold::wikitext
