// The names that may stand before the colon of a title, and the other facts of a wiki in the form for
// look-up.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "rankfold/text/wiki/site.h"

namespace rankfold {

struct WikiSite::Names {
  explicit Names(const WikiSiteInfo& info);

  // The namespace that `prefix` names, in any case, or null. `scratch` saves an allocation.
  const WikiNamespace* find(std::string_view prefix, std::string& scratch) const;

  // By each of their names in lower case. The prefix of the wiki's own language names the articles.
  std::unordered_map<std::string, WikiNamespace> namespaces;
  WikiNamespace articles;
  bool is_english;
  bool has_dotted_capital_i;
  bool has_variants;  // The language has several scripts, between which -{ }- chooses.
};

}  // namespace rankfold
