// The XML under a dump. pugixml finds the elements of a record, and escapes are undone only in the texts that
// a job needs. Whatever is not well-formed throws BadRecord.
#pragma once

#include <initializer_list>
#include <pugixml.hpp>
#include <string>
#include <string_view>

namespace rankfold::xml {

constexpr bool is_space(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }
// Without the white space around it.
std::string_view stripped(std::string_view text);
// Without the white space, comments and declarations at its start.
std::string_view after_filler(std::string_view text);
// Whether the text starts with a start tag of this name.
bool starts_with_tag(std::string_view text, std::string_view name);

// Writes the text that `escaped` stands for to `room`, which has its size. Line ends become line feeds.
// Returns that text, or `escaped` itself if it is the same.
std::string_view unescape(std::string_view escaped, char* room);
// The result lasts until `room` changes, or as long as `escaped`.
std::string_view unescape(std::string_view escaped, std::string& room);

// The text in an element, which may be null. It lasts until `room` changes, or as long as the element.
std::string_view text_in(pugi::xml_node element, std::string& room);

// Some elements that follow each other. They last until the next call of parse().
class Fragment {
 public:
  // Parses the pieces as one text, and returns the parent of its elements.
  pugi::xml_node parse(std::initializer_list<std::string_view> pieces);
  // Where in that text the element starts.
  std::size_t offset_of(pugi::xml_node element) const {
    return static_cast<std::size_t>(element.name() - text_.data()) - 1;
  }
  std::size_t bytes_held() const { return text_.capacity(); }

 private:
  std::string text_;
  pugi::xml_document document_;
};

}  // namespace rankfold::xml
