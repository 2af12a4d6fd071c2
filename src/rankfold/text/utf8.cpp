#include "rankfold/text/utf8.h"

#include <simdjson.h>

#include "rankfold/text/scan.h"
#include "rankfold/text/unicode.h"

namespace rankfold {

std::size_t find_invalid_utf8(std::string_view text) {
  std::size_t position = scan::skip_ascii(text);
  // A window at a time, so that skipping one bad record after another does not check the rest each time.
  while (position < text.size()) {
    std::size_t end = std::min(text.size(), position + scan::kWindow);
    for (int step = 0; step < 3 && end < text.size() && unicode::is_continuation(text[end]); ++step) ++end;
    if (!simdjson::validate_utf8(text.data() + position, end - position)) {
      while (const std::size_t length = unicode::decode(text.substr(position)).length) position += length;
      return position;
    }
    position = end + scan::skip_ascii(text.substr(end));
  }
  return std::string_view::npos;
}

std::uint64_t count_line_ends(std::string_view text) { return scan::count_line_ends(text); }

}  // namespace rankfold
