// The wikitext reader must take any bytes, and give each part the same whichever others are wanted.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../text/wikitext_checks.h"

namespace {

// Control bytes stand for markup, which the fuzzer would take long to spell by chance.
constexpr std::array<std::string_view, 32> kPieces = {
    "{{",       "}}",       "[[",       "]]",        "<ref>",      "</ref>",  "<!--",     "-->",
    "<nowiki>", "\t",       "\n",       "</nowiki>", "\n{|",       "\r",      "\n|}",     "'''",
    "<table>",  "</table>", "[http://", "File:",     "&nGt;",      "&#x301;", "{{coord|", "|display=title",
    "é",        "\u200E",   "__TOC__",  "<gallery>", "</gallery>", "%C3",     "-{",       "}-"};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace rankfold;
  static std::array readers = {
      WikitextReader(WikiSite({.language = "en", .database = "enwiki"})),
      WikitextReader(WikiSite({.language = "zh", .title_case = TitleCase::kCaseSensitive})),
      WikitextReader(WikiSite({.language = "tr", .namespaces = {{6, "Dosya"}, {10, "Şablon"}}}))};
  if (size == 0) return 0;
  std::string text;
  for (const char c : std::string_view(data + 1, size - 1)) {
    const auto byte = static_cast<unsigned char>(c);
    byte < kPieces.size() ? text += kPieces[byte] : text += c;
  }
  // A copy of the exact size lets the sanitizer see a read past its end.
  const std::vector<char> exact(text.begin(), text.end());
  WikitextReader& reader = readers[static_cast<unsigned char>(data[0]) % readers.size()];
  const std::string_view rule = checks::broken_wikitext_rule(reader, {exact.data(), exact.size()});
  if (rule.empty()) return 0;
  std::fwrite(rule.data(), 1, rule.size(), stderr);
  std::abort();
}
