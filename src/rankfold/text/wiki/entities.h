// Character references as MediaWiki reads them: &eacute;, &#233; and &#xE9;, always with the semicolon.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

namespace rankfold::wikitext {

class Entities {
 public:
  struct Entity {
    std::string_view text;  // Lasts until the next call. At most a fifth longer than its spelling.
    std::size_t length;     // Of its spelling.
  };

  // `text` starts with an ampersand, which stands for itself if it starts no reference.
  Entity read(std::string_view text);

 private:
  std::string_view numbered(std::string_view digits);
  std::string_view named(std::string_view spelling);

  std::unordered_map<std::string, std::string> known_;  // Empty for a name that is none.
  std::string scratch_;
};

}  // namespace rankfold::wikitext
