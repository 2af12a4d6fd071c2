// What site generators add to Markdown.
#pragma once

#include <string>
#include <string_view>

namespace rankfold {

// The page with MkDocs' indented blocks made plain text, and Hugo's references to pages made [[wiki links]].
std::string without_generator_syntax(std::string_view markdown);

}  // namespace rankfold
