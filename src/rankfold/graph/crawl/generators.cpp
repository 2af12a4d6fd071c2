#include "rankfold/graph/crawl/generators.h"

#include <re2/re2.h>

#include <algorithm>
#include <vector>

namespace rankfold {
namespace {

constexpr std::size_t kIndent = 4;

// The width of the white space that starts `line`, which loses it.
std::size_t take_indent(std::string_view& line) {
  std::size_t width = 0;
  for (; line.starts_with(' ') || line.starts_with('\t'); line.remove_prefix(1))
    width = line[0] == ' ' ? width + 1 : width + kIndent - (width % kIndent);
  return width;
}

// CommonMark would take the body of "!!! note" for code.
std::string without_indented_blocks(std::string_view markdown) {
  static const RE2 kOpening(R"((!!!|\?\?\?\+?) ?[\w"]|===[+!]* ")");
  std::string plain;
  std::vector<std::size_t> bodies;  // The indents of the blocks that are open.
  while (!markdown.empty()) {
    std::string_view line = markdown.substr(0, std::min(markdown.find('\n'), markdown.size() - 1) + 1);
    markdown.remove_prefix(line.size());
    const std::size_t indent = take_indent(line);
    const bool is_blank = line.find_first_not_of("\r\n") == std::string_view::npos;
    while (!is_blank && !bodies.empty() && indent < bodies.back()) bodies.pop_back();
    if (!is_blank) plain.append(indent - (kIndent * bodies.size()), ' ');
    plain += line;
    re2::StringPiece rest(line.data(), line.size());
    if (!is_blank && std::string_view("!?=").find(line[0]) != std::string_view::npos &&
        RE2::Consume(&rest, kOpening))
      bodies.push_back(indent + kIndent);
  }
  return plain;
}

}  // namespace

std::string without_generator_syntax(std::string_view markdown) {
  static const RE2 kReference(R"re(\{\{[<%]\s*(?:rel)?ref\s+(?:path=)?["`]?([^"`\n{}]*?)["`]?\s*[>%]\}\})re");
  std::string plain = without_indented_blocks(markdown);
  // The space keeps "[text](...)" around it from being a link of its own.
  RE2::GlobalReplace(&plain, kReference, R"(- [[\1]])");
  return plain;
}

}  // namespace rankfold
