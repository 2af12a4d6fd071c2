#include "rankfold/text/wiki/wikitext.h"

#include <cstdio>
#include <string>

#include "rankfold/text/ascii.h"

namespace rankfold {

class WikitextReader::Pass {
 public:
  WikiSite site;
  std::string prose;
  std::string links;
};

WikitextReader::WikitextReader(const WikiSite& site) : pass_(new Pass{site, {}, {}}) {}
WikitextReader::WikitextReader(WikitextReader&&) noexcept = default;
WikitextReader& WikitextReader::operator=(WikitextReader&&) noexcept = default;
WikitextReader::~WikitextReader() = default;

std::size_t WikitextReader::bytes_held() const { return pass_->prose.capacity() + pass_->links.capacity(); }

WikitextContent WikitextReader::read(std::string_view text, WikitextParts wanted) {
  pass_->prose.clear();
  pass_->links.clear();
  WikitextContent content;
  std::size_t depth = 0;
  const auto skip_past = [&](std::string_view end) {
    const std::size_t at = text.find(end);
    if (at != std::string_view::npos) text.remove_prefix(at + end.size());
  };
  while (!text.empty()) {
    if (consume(text, "<!--")) {
      skip_past("-->");
    } else if (consume(text, "<nowiki>")) {
      skip_past("</nowiki>");
    } else if (consume(text, "<ref>") || consume(text, "{{")) {
      ++depth;
      WikiCoordinates at;
      if (wanted.coordinates && (text.starts_with("coord|") || text.starts_with("Coord|")) &&
          std::sscanf(std::string(text.substr(6, 60)).c_str(), "%lf|%lf|d", &at.lat, &at.lon) == 2) {
        content.coordinates = at;
      }
    } else if (depth > 0 && (consume(text, "</ref>") || consume(text, "}}"))) {
      --depth;
    } else if (consume(text, "[[")) {
      const std::string_view target = text.substr(0, text.find_first_of("|[]"));
      const std::string title = pass_->site.title_of(target);
      if (wanted.links && !title.empty()) pass_->links += title + '\n';
      consume(text, std::string(target) + '|');
    } else if (!consume(text, "]]")) {
      if (wanted.prose && depth == 0) pass_->prose += text.front();
      text.remove_prefix(1);
    }
  }
  content.prose = pass_->prose;
  content.links = pass_->links;
  return content;
}

}  // namespace rankfold
