#include "rankfold/text/wiki/site.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <array>

#include "rankfold/text/unicode.h"
#include "rankfold/text/wiki/names.h"
#include "rankfold/text/wiki/syntax.h"
#include "rankfold/text/wiki/titles.h"

namespace rankfold {
namespace {

struct NamespaceAlias {
  int key;
  std::string_view name;
  std::string_view language = {};  // Empty for all.
};

// The first name of a key serves where the dump gives none. A dump lists no aliases; those of files are
// recognised by the file's extension, and those of categories that large wikis use are here.
constexpr auto kAliases = std::to_array<NamespaceAlias>({
    {-2, "Media"},
    {-1, "Special"},
    {1, "Talk"},
    {2, "User"},
    {3, "User talk"},
    {4, "Project"},
    {5, "Project talk"},
    {6, "File"},
    {6, "Image"},
    {7, "File talk"},
    {7, "Image talk"},
    {8, "MediaWiki"},
    {9, "MediaWiki talk"},
    {10, "Template"},
    {11, "Template talk"},
    {12, "Help"},
    {13, "Help talk"},
    {14, "Category"},
    {15, "Category talk"},
    {14, "カテゴリ", "ja"},
    {14, "Kategorija", "sr"},
    {14, "Категория", "uk"},
    {14, "分类", "zh"},
    {14, "分類", "zh"},
});

void assign_lower_case(std::string& lower, std::string_view name) {
  lower.clear();
  while (!name.empty()) {
    const unicode::Character character =
        (name.front() & 0x80) == 0 ? unicode::Character{} : unicode::decode(name);
    if (character.length == 0) {
      lower += name.front() == '_' ? ' ' : to_lower(name.front());
    } else {
      wikitext::append_character(lower,
                                 static_cast<char32_t>(u_tolower(static_cast<UChar32>(character.code))));
    }
    name.remove_prefix(std::max<std::size_t>(character.length, 1));
  }
}

// "de" for dewiki and dewiktionary.
std::string_view own_prefix(std::string_view database) {
  for (const std::string_view project : {"wiki", "wiktionary", "wikibooks", "wikinews", "wikiquote",
                                         "wikisource", "wikiversity", "wikivoyage"}) {
    if (database.ends_with(project)) return database.substr(0, database.size() - project.size());
  }
  return {};
}

}  // namespace

WikiSite::Names::Names(const WikiSiteInfo& info) : articles{WikiNamespace::kArticle, "", info.title_case} {
  using wikitext::is_one_of;
  using wikitext::word_list;
  const std::string_view language = std::string_view(info.language).substr(0, info.language.find('-'));
  is_english = language == "en";
  has_dotted_capital_i = is_one_of(language, word_list("az", "kaa", "tr"));
  has_variants = is_one_of(
      language, word_list("ban", "crh", "gan", "iu", "kk", "ku", "sh", "shi", "sr", "tg", "uz", "wuu", "zh"));

  std::string lower;
  const auto add = [&](std::string_view name, const WikiNamespace& space) {
    assign_lower_case(lower, name);
    if (!lower.empty()) namespaces.try_emplace(lower, space);
  };
  std::unordered_map<int, WikiNamespace> by_key;
  for (const WikiNamespace& space : info.namespaces) {
    if (space.key == WikiNamespace::kArticle) articles.title_case = space.title_case;
    if (space.key == WikiNamespace::kArticle || space.name.empty()) continue;
    by_key.try_emplace(space.key, space);
    add(space.name, space);
  }
  for (const NamespaceAlias& alias : kAliases) {
    if (!alias.language.empty() && alias.language != language) continue;
    const WikiNamespace unlisted{alias.key, std::string(alias.name), info.title_case};
    add(alias.name, by_key.try_emplace(alias.key, unlisted).first->second);
  }
  // Only a language's code is a prefix: a wiki of one's own may well be called physicswiki.
  const std::string_view prefix = own_prefix(info.database);
  if (prefix == language || prefix == "simple") add(prefix, articles);
  if (info.database == "enwiki") add("w", articles);
}

const WikiNamespace* WikiSite::Names::find(std::string_view prefix, std::string& scratch) const {
  assign_lower_case(scratch, prefix);
  const auto found = namespaces.find(scratch);
  return found == namespaces.end() ? nullptr : &found->second;
}

WikiSite::WikiSite(const WikiSiteInfo& info) : names_(std::make_shared<Names>(info)) {}

std::string WikiSite::title_of(std::string_view target) const {
  return std::string(wikitext::TitleSpeller(*names_).spell(target));
}

int WikiSite::namespace_of(std::string_view title) const {
  const std::size_t colon = title.find(':');
  if (colon == std::string_view::npos) return WikiNamespace::kArticle;
  std::string scratch;
  const WikiNamespace* const space = names_->find(title.substr(0, colon), scratch);
  return space == nullptr ? WikiNamespace::kArticle : space->key;
}

}  // namespace rankfold
