// How Python spells the options of the command line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rankfold::python {

// "min_count" for "--min-count", and "sketch_show" for "sketch show". A word that Python reserves ends in _.
std::string keyword_of(std::string_view name);

// The name that is fewest edits from `wrong`, or nothing if none is near.
std::string nearest_name(std::string_view wrong, const std::vector<std::string>& names);

// As Python would write them. A list of one is written as its text.
std::string literal(std::string_view text);
std::string literal(const std::vector<std::string>& texts);

// "a, b", without the empty ones.
std::string joined_arguments(const std::string& a, const std::string& b);

// A message for the command line, with its options as keywords: "--min-count 5" becomes "min_count=5". The
// paths, cells and arguments in it stay as they are.
std::string in_keywords(std::string_view message);

// Says that the script has passed this text, so that in_keywords() knows it in a message.
void note_argument(const std::string& text);

}  // namespace rankfold::python
