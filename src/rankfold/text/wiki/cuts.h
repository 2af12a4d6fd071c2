// What the structure of a page takes out of its prose.
#pragma once

#include <cstdint>

namespace rankfold::wikitext {

// A range of the wikitext. A page's cuts are in order, and never overlap.
struct Cut {
  enum class Kind : std::uint8_t {
    kComment,  // Is as if it had never been there.
    kMarkup,   // Such as the brackets of a link. The text on its two sides may form one word.
    kObject,   // A template, a reference, a file or the like, which separates words.
    kLiteral,  // Stays in the prose, but holds no markup other than entities.
  };

  std::uint32_t begin;
  std::uint32_t end;
  Kind kind;
};

}  // namespace rankfold::wikitext
