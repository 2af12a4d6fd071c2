// What holds of the wikitext reader for any text. The tests and the fuzzer share it.
#pragma once

#include <string>
#include <string_view>

#include "rankfold/text/utf8.h"
#include "rankfold/text/wiki/wikitext.h"

namespace rankfold::checks {

inline constexpr WikitextParts kAllParts{.prose = true, .links = true, .coordinates = true};

// The rule that reading `text` breaks, or nothing.
inline std::string_view broken_wikitext_rule(WikitextReader& reader, std::string_view text) {
  const WikitextContent all = reader.read(text, kAllParts);
  const std::string prose(all.prose);
  const std::string links(all.links);
  const auto is_utf8 = [](std::string_view bytes) {
    return find_invalid_utf8(bytes) == std::string_view::npos;
  };
  if (is_utf8(text) && !(is_utf8(prose) && is_utf8(links))) return "results are UTF-8";
  if (prose.size() > text.size() + (text.size() / 5)) return "the prose is hardly longer than the text";
  if (!links.empty() && !links.ends_with('\n')) return "a line feed ends each title";
  if (links.starts_with('\n') || links.find("\n\n") != std::string::npos) return "no title is empty";
  if (links.find_first_of("[]{}<>|#_") != std::string::npos) return "titles hold no markup";
  if (reader.read(text, {.prose = true}).prose != prose) return "the prose alone is the same";
  if (reader.read(text, {.links = true}).links != links) return "the links alone are the same";
  if (reader.read(text, {.coordinates = true}).coordinates != all.coordinates)
    return "the place alone is the same";
  return {};
}

}  // namespace rankfold::checks
