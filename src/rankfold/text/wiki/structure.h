// Matches the ends of comments, tags, templates and links with their starts, as MediaWiki's preprocessor
// does.
//
// Nothing is taken out when markup opens. When it closes, one cut replaces the cuts that were made within it.
// So markup that never closes stays text, and nothing is read again on its account.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rankfold/text/wiki/cuts.h"
#include "rankfold/text/wiki/marks.h"
#include "rankfold/text/wiki/names.h"
#include "rankfold/text/wiki/syntax.h"
#include "rankfold/text/wiki/titles.h"
#include "rankfold/text/wiki/wikitext.h"

namespace rankfold::wikitext {

class Structure {
 public:
  static constexpr std::size_t kTagCount = 27;

  explicit Structure(const WikiSite::Names& names) : names_(names), speller_(names) {}

  // The length of `text` fits 32 bits.
  void read(std::string_view text, WikitextParts wanted);

  // Complete only if the prose was wanted.
  std::span<const Cut> cuts() const { return cuts_; }
  std::string_view links() const { return links_; }
  const std::optional<WikiCoordinates>& coordinates() const { return coordinates_; }
  std::size_t bytes_held() const;

 private:
  // The page, or the content of a tag such as <ref>. Markup closes only in the scope in which it opened.
  struct Scope {
    std::size_t tag_begin = 0;
    std::size_t content_end = 0;
    std::size_t tag_end = 0;
    std::size_t outer_openers = 0;
    std::size_t last_link = 0;  // Where the last link in it closed.
  };

  // Each of these takes the position of a mark, and returns the position at which to go on.
  std::size_t open_braces(std::size_t at);
  std::size_t close_braces(std::size_t at);
  std::size_t close_brackets(std::size_t at);
  std::size_t open_comment(std::size_t at);
  std::size_t open_tag(std::size_t at);
  std::size_t leave_scope();

  // `begin` and `end` bound what is between the braces or brackets.
  void read_coordinates(std::size_t begin, std::size_t end);
  void read_link(std::size_t begin, std::size_t end);
  std::size_t gather_target(std::size_t begin, std::size_t end);
  void cut_link_markup(std::size_t begin, std::size_t target_end, std::size_t end);

  bool innermost_is(char opener) const {
    return openers_.size() > scope_.outer_openers && text_[openers_.back() - 1] == opener;
  }
  bool cuts_links() const { return wanted_.prose || wanted_.coordinates; }
  std::vector<Cut>::iterator first_cut_from(std::size_t position);
  void cut(std::size_t begin, std::size_t end, Cut::Kind kind);

  const WikiSite::Names& names_;
  TitleSpeller speller_;
  Marks marks_;
  std::string_view text_;
  WikitextParts wanted_;

  Scope scope_;
  std::vector<Scope> outer_scopes_;     // Few, since a tag cannot hold one of its own name.
  std::vector<std::uint32_t> openers_;  // The position after each open [[, and after each run of open braces.
  Lookahead tag_end_;
  std::array<Lookahead, kTagCount> end_tags_;
  std::string gathered_;
  std::string scratch_;

  std::vector<Cut> cuts_;
  std::string links_;
  std::optional<WikiCoordinates> coordinates_;
};

}  // namespace rankfold::wikitext
