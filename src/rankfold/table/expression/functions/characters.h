// The characters at the ends of UTF-8 text that is not empty.
#pragma once

#include <cstddef>
#include <string_view>

#include "rankfold/text/unicode.h"

namespace rankfold::expression {

inline std::string_view first_character(std::string_view text) {
  std::size_t size = 1;
  while (size < text.size() && unicode::is_continuation(text[size])) ++size;
  return text.substr(0, size);
}

inline std::string_view last_character(std::string_view text) {
  std::size_t start = text.size() - 1;
  while (start > 0 && unicode::is_continuation(text[start])) --start;
  return text.substr(start);
}

}  // namespace rankfold::expression
