// Turns the target of a link into the title of a page, in the steps of MediaWiki's title parser.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "rankfold/text/wiki/entities.h"
#include "rankfold/text/wiki/names.h"

namespace rankfold::wikitext {

class TitleSpeller {
 public:
  explicit TitleSpeller(const WikiSite::Names& names) : names_(names) {}

  // Empty if no page can have the title. The result lasts until the next call.
  std::string_view spell(std::string_view target);

  // Most targets are plain: an article's title in ASCII, but for the case of the first letter.
  // This gives the length of the longest start of `text` that is plain, or 0.
  static std::size_t plain_length(std::string_view text);
  // The first byte of the title for a plain target, or 0 if that takes spell().
  char plain_initial(char first) const {
    if (first == 'i' && names_.has_dotted_capital_i) return 0;
    const bool raises = first >= 'a' && first <= 'z' && names_.articles.title_case == TitleCase::kFirstLetter;
    return static_cast<char>(first - (raises ? 'a' - 'A' : 0));
  }

  std::size_t bytes_held() const { return decoded_.capacity() + cleaned_.capacity() + scratch_.capacity(); }

 private:
  std::string_view decode(std::string_view target);
  std::string_view clean(std::string_view target);
  void append_capitalised(std::string_view name);

  const WikiSite::Names& names_;
  Entities entities_;
  std::string decoded_;
  std::string cleaned_;
  std::string scratch_;
  std::string title_;
};

}  // namespace rankfold::wikitext
