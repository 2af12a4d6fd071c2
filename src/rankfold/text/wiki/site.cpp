#include "rankfold/text/wiki/site.h"

#include "rankfold/text/ascii.h"

namespace rankfold {

struct WikiSite::Names {
  WikiSiteInfo info;
};

WikiSite::WikiSite(const WikiSiteInfo& info) : names_(std::make_shared<Names>(Names{info})) {}

std::string WikiSite::title_of(std::string_view target) const {
  std::string title;
  for (const char c : target.substr(0, target.find('#'))) {
    if (c == '\n') return {};
    if (c != ' ' && c != '_') {
      if (c != ':' || !title.empty()) title += c;
    } else if (!title.empty() && title.back() != ' ') {
      title += ' ';
    }
  }
  if (title.ends_with(' ')) title.pop_back();
  if (names_->info.title_case == TitleCase::kFirstLetter && title[0] >= 'a' && title[0] <= 'z')
    title[0] &= ~32;
  return title;
}

int WikiSite::namespace_of(std::string_view title) const {
  const std::size_t colon = title.find(':');
  for (const WikiNamespace& space : names_->info.namespaces) {
    if (colon != std::string_view::npos && equal_ignoring_case(space.name, title.substr(0, colon)))
      return space.key;
  }
  return WikiNamespace::kArticle;
}

}  // namespace rankfold
