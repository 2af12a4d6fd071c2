// Turns what the cuts leave of a page into plain text: it drops tables, and the markup of lines, emphasis,
// HTML and external links. As in MediaWiki, this sees the text after comments and templates are gone.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "rankfold/text/wiki/cuts.h"
#include "rankfold/text/wiki/entities.h"
#include "rankfold/text/wiki/marks.h"
#include "rankfold/text/wiki/names.h"
#include "rankfold/text/wiki/syntax.h"

namespace rankfold::wikitext {

class ProseWriter {
 public:
  explicit ProseWriter(const WikiSite::Names& names) : names_(names) {}

  // The result lasts until the next call.
  std::string_view write(std::string_view wikitext, std::span<const Cut> cuts);
  std::size_t bytes_held() const;

 private:
  // The runs of apostrophes in a line. If italics and bold are both left open, then one ''' was an apostrophe
  // and '', as in ''Titanic'''s.
  struct Emphasis {
    bool italic = false;
    bool bold = false;
    // Where the first ''' was that follows a word of one letter, a longer word, and a space.
    std::array<char*, 3> candidates{};
  };

  void apply_cuts(std::string_view wikitext, std::span<const Cut> cuts);

  // Each of these takes a position in `text_`, and returns the position at which to go on.
  std::size_t start_line(std::size_t at);
  std::size_t skip_table_lines(std::size_t at);
  std::size_t read_heading(std::size_t at);
  std::size_t read_apostrophes(std::size_t at);
  std::size_t read_html_tag(std::size_t at);
  std::size_t read_external_link(std::size_t at);
  std::size_t read_bare_address(std::size_t copied_from, std::size_t at);
  std::size_t read_switch(std::size_t at);
  std::size_t read_entity(std::size_t at);
  std::size_t read_literal(std::size_t at);
  std::size_t keep_byte(std::size_t at);

  std::size_t line_end(std::size_t at) const { return text_.find('\n', at); }
  void end_line();
  void open_table();
  void close_table();

  const WikiSite::Names& names_;
  Entities entities_;
  Marks marks_;
  std::vector<char> uncut_;
  // Within `uncut_`. It starts and ends with a line feed, so a look at a neighbour needs no test of bounds.
  std::string_view text_;
  std::vector<char> prose_;  // Starts with a line feed that is not part of the result.
  char* out_ = nullptr;
  std::vector<std::uint32_t> tables_;  // The length of the prose at the start of each open table.
  Emphasis emphasis_;
  Lookahead label_end_;
};

}  // namespace rankfold::wikitext
