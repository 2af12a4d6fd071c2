// How one wiki names its pages: its namespaces, and the case of its titles.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace rankfold {

enum class TitleCase : std::uint8_t { kFirstLetter, kCaseSensitive };

struct WikiNamespace {
  static constexpr int kArticle = 0;
  static constexpr int kFile = 6;
  static constexpr int kTemplate = 10;
  static constexpr int kCategory = 14;

  int key = kArticle;
  std::string name;
  TitleCase title_case = TitleCase::kFirstLetter;
};

// What the start of a dump says of its wiki.
struct WikiSiteInfo {
  std::string language = {};  // The xml:lang of <mediawiki>, such as "de". May be empty.
  TitleCase title_case = TitleCase::kFirstLetter;
  std::vector<WikiNamespace> namespaces = {};
  std::string database = {};  // The <dbname>, such as "dewiki", on which [[de:Ulm]] is [[Ulm]]. May be empty.
};

// Never changes, and is cheap to copy.
class WikiSite {
 public:
  // The English names of MediaWiki's own namespaces hold on every wiki, so `info` may be empty.
  explicit WikiSite(const WikiSiteInfo& info = {});

  // The title that [[target]] leads to, spelled as the dump's <title> spells it. Empty if no page can have
  // it.
  std::string title_of(std::string_view target) const;
  // The key of a title's namespace, for dumps so old that they have no <ns>.
  int namespace_of(std::string_view title) const;

  struct Names;
  const Names& names() const { return *names_; }

 private:
  std::shared_ptr<const Names> names_;
};

}  // namespace rankfold
