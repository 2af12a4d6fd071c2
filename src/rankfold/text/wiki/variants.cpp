#include "rankfold/text/wiki/variants.h"

#include <cstring>
#include <string_view>

#include "rankfold/text/wiki/syntax.h"

namespace rankfold::wikitext {
namespace {

// A rule is "text" or "zh-cn:one;zh-tw:other", perhaps after flags and a pipe.
std::string_view shown_variant(std::string_view rule) {
  if (const std::size_t pipe = rule.find('|'); pipe != kNowhere) {
    const std::string_view flags = trim(rule.substr(0, pipe));
    if (flags == "H" || flags == "T" || flags == "-") return {};
    rule.remove_prefix(pipe + 1);
    if (flags == "R") return rule;
  }
  std::string_view first = trim(rule.substr(0, rule.find(';')));
  const std::size_t code = kLanguageCodeBytes.skip(first);
  first.remove_prefix(code);
  return code >= 2 && consume(first, ":") ? trim(first) : rule;
}

}  // namespace

std::size_t choose_variants(std::span<char> prose) {
  std::string_view rest(prose.data(), prose.size());
  std::size_t length = 0;
  const auto keep = [&](std::string_view text) {
    if (!text.empty()) std::memmove(prose.data() + length, text.data(), text.size());
    length += text.size();
  };
  for (std::size_t end = 0; (end = rest.find("}-")) != kNowhere; rest.remove_prefix(end + 2)) {
    const std::size_t begin = rest.substr(0, end).rfind("-{");
    keep(rest.substr(0, begin == kNowhere ? end + 2 : begin));
    if (begin != kNowhere) keep(shown_variant(rest.substr(begin + 2, end - begin - 2)));
  }
  keep(rest);
  return length;
}

}  // namespace rankfold::wikitext
